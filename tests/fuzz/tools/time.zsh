sleep 0.1  0.00s user 0.00s system 1% cpu 0.102 total

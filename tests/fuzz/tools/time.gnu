0.00user 0.00system 0:00.12elapsed 0%CPU (0avgtext+0avgdata 1644maxresident)k
0inputs+0outputs (0major+97minor)pagefaults 0swaps

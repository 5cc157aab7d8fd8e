workload: syscall
guest: true
vary: [pti, {call: [getuid, getppid]}]
stage: [a, b]

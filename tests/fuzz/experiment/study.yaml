summary: every kind of key
vary:
  size: [1, "2,5"]
param: n=3
settings:
  word: {default: "two words", summary: a greeting}
  how: {default: fast, choices: [fast, slow]}
programs:
  no-such-echo|echo: coreutils
files:
  conf: |
    size {size} in { braces }
user: nobody
unset: [SECRET*]
setup: &hook touch {dir}/set-up
cleanup: [*hook]
service: exec sleep 600
ready: test -e {dir}/conf
cases:
  how=fast:
    command: [{no-such-echo}, {word}, score, {n}]
  how=slow:
    command: sleep 1; echo score {n}
rate:
  score: score ([0-9]+)
ok-status: [0, 3]
drop-caches: no
runs: 2
seed: 7

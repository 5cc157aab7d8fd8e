# DESCRIPTION

Estimates how much of a workload's CPU time each mitigation takes, without
turning any off. It counts the events that the mitigations slow down, such as
system calls and the kernel's function returns, and multiplies each count by the
cost of one event on this CPU. It watches a running process, a control group or the whole machine, or it
runs a workload.

Each share has a range and names its method. If the cost of a mitigation is not
known, the total says "at least" and names it. Without root, the ranges are
wider. An estimate is not a measurement: confirm one with *spectax run* before
you act on it.

With *--format prometheus*, *-o* names a file for the node exporter's textfile
collector, which is replaced in one step. No result is saved then, unless a
second *-o* names a _.jsonl_ file.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-calibrate*(1), *spectax-run*(1)

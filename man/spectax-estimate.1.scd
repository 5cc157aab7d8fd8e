# DESCRIPTION

Estimates what each mechanism takes of a workload's CPU time, with nothing
switched off. It counts the events that the mechanisms tax, such as system calls
and context switches, and prices them. It watches a running process, a control
group or the whole machine, or it runs a workload.

Each share has a range and names its method. Mechanisms that cannot be priced
are listed as not estimated. An estimate is not a measurement: confirm one with
*spectax run* before you act on it.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-calibrate*(1), *spectax-run*(1)

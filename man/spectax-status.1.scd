# DESCRIPTION

Shows which vulnerabilities affect a machine, which mitigations are active, and
what is still exposed. It needs no root and measures nothing.

_FILE_, or stdin for *-*, is text from another machine: the output of *lscpu*,
spectre-meltdown-checker, *inxi -Ca* or FreeBSD's *sysctl*, the sysfs or RHEL 7
debugfs files with their names, the kernel's log, the Phoronix Test Suite's
system notes, the node exporter's metrics, or a result of spectax. Prompts, mail
quoting and colour codes are ignored. _FILE_ may also be the folder of an
unpacked sosreport.

What a source does not say is unknown. The kernel's log leaves out much, so it
never meets *--require all*. Of several boots in it, the last is read.

A state is *not-affected*, *mitigated*, *vulnerable* or *unknown*. The active
mitigations are listed separately, because they are what costs time, and one
mitigation can cover several vulnerabilities.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-explain*(1), *lscpu*(1)

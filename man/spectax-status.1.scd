# DESCRIPTION

Tells which vulnerabilities a machine has, which mechanisms run against them,
and what stays open. It needs no root and measures nothing.

_FILE_, or stdin for *-*, is text from another machine: the output of *lscpu*,
spectre-meltdown-checker or FreeBSD's *sysctl*, the sysfs or RHEL 7 debugfs
files with their names, or a result of spectax. Prompts, mail quoting and colour
codes do no harm.

A state is *not-affected*, *mitigated*, *vulnerable* or *unknown*. Mechanisms
are listed apart from states, because they are what costs time.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-explain*(1), *lscpu*(1)

# DESCRIPTION

Shows a result again, in any format and against any baseline. A report depends
on the result file alone, so it can be made on another machine. An unfinished
result is reported as far as it goes, and says so.

*--fail-above* and *--fail-unless-below* judge one measurement as in
*spectax-run*(1). Without them, the report shows the outcome of the run's own
gate, which then does not set the exit status.

Given several results of one machine, it puts them on one page, and a
measurement takes the place of the estimate that it confirms. With *--threat* or
*--servers*, an estimate gets the advice of *spectax-assess*(1).

Given a directory in which each file or subdirectory is named after a host, it
groups the hosts by CPU, microcode and kernel, gives each group's cost, and
names the hosts that differ from their group or gave no result. It adds up
assessments by service and by CPU model.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-compare*(1), *spectax-import*(1)

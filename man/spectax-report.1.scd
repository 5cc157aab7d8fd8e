# DESCRIPTION

Shows a result again, in any format and against any baseline. A report depends
on the result file alone, so it can be made on another machine. An unfinished
result is reported as far as it goes, and says so.

Given a folder of results from many hosts, it merges them.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-compare*(1), *spectax-import*(1)

# DESCRIPTION

Turns measurements from elsewhere into a result, and prints its report. It
recognises each file's format, and says in one line what it assumed:

- hyperfine's JSON, of versions 1 and 2
- the output of Go's benchmarks, Google Benchmark, pgbench and the other tools
  that *spectax-read*(1) knows, also with several runs in one file
- JMH's and pyperf's JSON
- the Phoronix Test Suite's _composite.xml_
- CSV and Markdown tables, with a row for each sample or a column for each level
- a number on each line

Several files are compared with the first, for each benchmark in them. The report
ranks the benchmarks by cost, and gives their geometric mean. Levels before a
file's name, as in *pti=on:run.log*, apply to that whole file instead.

With *--metric* or *--rate*, the columns of a table that no option names are
factors. A value is scaled by its unit, which may follow it, stand in a column
*unit* or in a row of units, or end the column's name.

spectax cannot verify the settings of such measurements, so the result is marked
as *imported*.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-report*(1), *spectax-read*(1)

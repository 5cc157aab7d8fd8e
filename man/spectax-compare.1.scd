# DESCRIPTION

Compares the cells that two results share, and lists the rest. Use it for a
change that *spectax run* cannot switch, such as new microcode.

The two runs were not interleaved, so drift between them is not in the interval.
The report warns of that.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-report*(1)

# DESCRIPTION

Reads a benchmark tool's output from _FILE_ or stdin, as *spectax run --read*
would, and prints the metrics. Times are in seconds. It exits with status 2 if
the output has no result or comes from an aborted run. With no _TOOL_, it lists
the supported tools.

Of several runs in one output, the last is read. Of several Go or Google
benchmarks, or stressors of stress-ng, each is listed, and the metrics are their
geometric mean. Both cases give a warning.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-import*(1)

# DESCRIPTION

Reads a benchmark tool's output from _FILE_ or stdin, as *spectax run --read*
would, and prints the metrics. Times are in seconds. Output with no reading in
it, or of an aborted run, exits 2. With no _TOOL_, it lists the readers.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-import*(1)

# DESCRIPTION

Carries on after a failure, Ctrl-C, kill -9 or a full disk. It redoes the open
block, in the folder where the run began and with your present environment. It
refuses when the CPU, microcode, kernel or mitigations have changed.

It runs the commands that the file names, so resume only files that you trust.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1)

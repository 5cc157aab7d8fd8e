# DESCRIPTION

Continues a run after a failure, Ctrl-C, kill -9 or a full disk. It repeats the
unfinished round, in the directory where the run began and with your present
environment.

With *--more*, it adds that much time, or that many rounds, to what a result has
now, finished or not. The default _RESULT_ is then the one that was written
last. Each extension widens the intervals, so that extending until the answer is
clear keeps false alarms within 5%. Imports, estimates and *--reboot* campaigns
cannot be extended.

It exits with status 2 when the CPU, microcode, kernel or mitigations have
changed, or the set of CPUs that it may use, or a program or script that the
command or the server names. With *--force* it continues anyway, and the report
has the warning *program-changed*. Attempts that failed are counted in the
warning *failed-attempts*.

It runs the commands that the file names, so resume only files that you trust.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1)

# DESCRIPTION

Measures a workload at each level of each factor, and reports the ratios with
95% intervals. The workload is a built-in one, a recipe, an experiment file, or
your command after *--*. A command runs directly, with no shell. Two or more
quoted commands, without *--*, are each run by *sh -c* and compared as the
levels of the factor *command*.

A _factor_ is what is compared; its first _level_ is the baseline. A _parameter_
is a condition, and each of its values has its own baseline. A _configuration_
is one level of each factor with one value of each parameter. A _round_ runs
every configuration once, in a new random order. JSON and result files call
these _cells_ and _blocks_. A name that is not one of spectax's factors is your
own, and *{*_NAME_*}* stands for its value in the command and the hooks.

spectax sets each level by the least intrusive method that you allow:

task
	A prctl or a preloaded library, for the measured process alone. The default.

knob
	With *--change-system*: a setting of the whole machine, restored afterwards.

guest
	With *--guest*: the kernel command line of a temporary QEMU guest that
	sees your files. Without KVM the guest is emulated, and a cost is then the
	emulator's, not the hardware's.

reboot
	With *--reboot*: one-shot boots of this machine.

Each level is read back to verify it. A configuration that cannot be set up is
skipped with the reason, and never shown as costing nothing.

A verdict is *same* when the interval lies within 1% of the baseline, *worse* or
*better* when it excludes the baseline, and otherwise *unclear*. An unclear
result says how much longer it needs, which *spectax resume --more* adds.

With *--fail-above* or *--fail-unless-below*, the report says whether that gate
*passed*, *failed* or is *inconclusive*. Only the second exits with status 4
when it is inconclusive. A run that is unfinished or emulated never passes, nor
one with a skipped or unverified configuration, failed requests or a withheld
verdict.

The regex of *--metric* and *--rate* is POSIX extended. A unit after the number,
such as ms or MiB/s, is converted to the first that the run saw. If that is not
possible, the metric gets no verdict.

The result file keeps the command, the hooks and *--env* as given. Reports mask
passwords and home directories in them, and a warning says when the file holds
one.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-report*(1), *spectax-resume*(1), *spectax-factors*(1),
*spectax-workloads*(1), *spectax-experiment*(5)

spectax(1) "spectax"

# NAME

spectax - measure what the CPU's speculative-execution mitigations cost

# SYNOPSIS

*spectax* [_COMMAND_] [_OPTION_...] [_ARGUMENT_...]

*spectax* *--version*

# DESCRIPTION

spectax measures what the mitigations cost your workload on this machine, which
of them is responsible, and what turning it off would expose. It verifies each
setting before it measures, and gives each cost with a 95% interval.

With no command it takes a few quick measurements, in 30 seconds or less.
Without *--change-system* or *--reboot* it changes nothing outside its own
children, its cache and its results. It holds no exploit code, and never says
that a machine is safe.

Results go to stdout; progress and warnings go to stderr. Under *--json*, stdout
holds one document, also after a failure.

@COMMANDS@

@OPTIONS@

# EXIT STATUS

*0*
	Done. Skipped configurations are listed.

*1*
	The workload or the measurement failed, or requests failed under
	*--fail-above*. What was measured is reported.

*2*
	Bad usage or input.

*3*
	Fewer than two levels of a factor can be set on this machine, or a program
	is missing.

*4*
	A cost is clearly above *--fail-above*, a cost is not clearly below
	*--fail-unless-below*, or *--require* is not met.

*128*\+_N_
	Stopped by signal _N_.

# ENVIRONMENT

*COLUMNS*, *NO_COLOR*
	The width of text, and whether it has colour. Without a terminal, results
	wrap at 80 columns. Commands to paste are never wrapped.

*SPECTAX_ROOT*
	A directory that stands in for _/sys_, _/proc_ and _/boot_. Output then has
	the basis "stand-in".

*TMPDIR*
	Where temporary directories are created.

*XDG_CACHE_HOME*, *XDG_STATE_HOME*
	See below.

# FILES

_$XDG\_STATE\_HOME/spectax/_
	Results, unless *-o* names a file. Default: _~/.local/state/spectax/_.

_$XDG\_CACHE\_HOME/spectax/_
	Guest kernels and disks. Default: _~/.cache/spectax/_. It may be deleted.

_PREFIX/share/spectax/schemas/_
	A JSON Schema for each output.

@EXAMPLES@

# SEE ALSO

*spectax-experiment*(5), *lscpu*(1), *prctl*(2), and the manual under
_PREFIX/share/doc/spectax/_

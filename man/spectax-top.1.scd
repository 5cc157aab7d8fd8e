# DESCRIPTION

Shows the machine's services, and what mitigations cost each of them, as
*top*(1) shows processes. The figures are estimates, made as by
*spectax-assess*(1), but each covers only the time since the last update. It
changes nothing and saves nothing. It needs a terminal of 80 columns or more,
and without root its ranges are wide.

*%CPU* is the service's CPU time and *%MITIG* the part that mitigations take,
both as a percentage of one CPU. *SHARE* is the second as a percentage of the
first, and has a *>* if some mitigation has no price. A wider window has a
column for more of the mitigations.

# KEYS

*m*, *s*, *c*, *n*
	Sort by %MITIG, SHARE, %CPU or name.

*Up*, *Down*, *k*, *j*, *Page Up*, *Page Down*
	Choose a service, or scroll its details.

*Enter*
	Show the chosen service's full estimate, or go back. *Esc* goes back too.

*q*
	Quit.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-assess*(1), *spectax-estimate*(1)

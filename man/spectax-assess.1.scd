# DESCRIPTION

Watches the whole machine for ten seconds, and changes nothing. It shows the
share of the CPU time that mitigations take, the services that pay it, and for
each mitigation what turning it off would gain and expose. It also lists other
ways to pay less, and the vulnerabilities that are open today.

The advice is *keep* if turning the mitigation off opens anything that the
threat model has to fear, *consider* if it does not, and *negligible* if it does
not but gains too little. Without *--threat*, all code counts as untrusted.

The commands that apply and undo a change are printed, and never run. Without
root, system calls are not counted and the ranges are wide.

The result is saved, but with *--format prometheus* only if *-o* names a _.jsonl_
file. *spectax-report*(1) shows it again, also for another
*--threat* or *--servers*. The HTML report prints on one A4 page, with the
commands and the evidence on the pages after it.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-estimate*(1), *spectax-report*(1), *spectax-status*(1)

# DESCRIPTION

Lists your saved results, newest first: when each was made and by which command,
what it found, and the command that shows it.

It finds the results in _$XDG\_STATE\_HOME/spectax/_, and those that *-o* put
elsewhere for as long as they stay there. Under *sudo*(8) it lists both root's
results and yours. A file that cannot be read is left out with a warning. A
result of more than 2 MiB is listed without a summary.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-report*(1), *spectax-compare*(1), *spectax-resume*(1)

# DESCRIPTION

Lists each factor with its levels and switches, and whether it is available with
the options given. For one that is not, it gives the reason and a way forward.
With *--guest* it boots guests to find out.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-explain*(1)

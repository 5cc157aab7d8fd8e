# DESCRIPTION

Tells what _NAME_ is, how it is switched, and its state on this machine. For a
mechanism it also tells who pays for it. _NAME_ is a vulnerability, a CVE, a
mechanism or a common alias, in any capitalisation.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-status*(1), *spectax-factors*(1)

# DESCRIPTION

Lists the built-in workloads and the recipes, with the parameters that
*--param* and *--vary* can set. A recipe sets up, measures and tears down real
software. Given a recipe's name, this prints its experiment file, to keep and
edit.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-experiment*(5)

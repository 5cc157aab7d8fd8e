# DESCRIPTION

Compares the configurations that both results have, and lists the others. Use it
for a change that *spectax run* cannot switch, such as new microcode.

The two runs were not interleaved, so the interval does not include any drift
between them. The report warns of this, and also if only one of them ran in
slices.

Given two estimates or assessments, it says which mitigations were added or
removed, and shows each share before and after, and the services that changed. A
share is called higher or lower only if its two ranges do not overlap.
*--fail-above*, *--fail-unless-below* and *--headline* are for measurements only.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-report*(1)

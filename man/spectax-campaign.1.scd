# DESCRIPTION

*spectax run --reboot* begins a campaign: a systemd unit takes each boot's
samples and then reboots, until the study is done. This command tells whether
one is under way. *spectax restore* ends it early.

@OPTIONS@

@EXAMPLES@

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-restore*(1)

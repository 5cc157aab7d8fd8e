core_sources += files(
  'bls.c',
  'campaign.c',
  'grub.c',
  'grub_text.c',
  'installed.c',
  'kexec.c',
  'line.c',
  'loader.c',
  'logbook.c',
  'systemd_boot.c',
  'unit.c',
)

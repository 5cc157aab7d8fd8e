cli_sources += files(
  'campaign.c',
  'commands.c',
  'consent.c',
  'outlook.c',
  'restore.c',
  'ways.c',
)

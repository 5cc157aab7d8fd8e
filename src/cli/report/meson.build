cli_sources += files(
  'commands.c',
  'report.c',
  'show.c',
)

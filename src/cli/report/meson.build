cli_sources += files(
  'commands.c',
  'compare.c',
  'import.c',
  'options.c',
  'outlet.c',
  'report.c',
  'show.c',
)

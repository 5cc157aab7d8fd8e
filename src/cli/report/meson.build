cli_sources += files(
  'commands.c',
  'compare.c',
  'folder.c',
  'import.c',
  'options.c',
  'outlet.c',
  'report.c',
  'show.c',
)

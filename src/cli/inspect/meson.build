cli_sources += files(
  'commands.c',
  'explain.c',
  'status.c',
)

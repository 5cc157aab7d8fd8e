cli_sources += files(
  'commands.c',
  'explain.c',
  'input.c',
  'read.c',
  'status.c',
)

cli_sources += files(
  'command_table.c',
  'completion.c',
  'console.c',
  'offers.c',
  'request.c',
)

# Apart, because the writer of the man pages links the rest.
cli_main = files('main.c')

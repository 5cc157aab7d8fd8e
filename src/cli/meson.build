cli_sources += files(
  'console.c',
  'main.c',
  'request.c',
)

core_sources += files(
  'read.c',
  'result.c',
  'writer.c',
)

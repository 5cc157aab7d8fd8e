core_sources += files(
  'arrange.c',
  'join.c',
  'read.c',
  'rebase.c',
  'result.c',
  'writer.c',
)

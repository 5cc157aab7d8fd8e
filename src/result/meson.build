core_sources += files(
  'apply.c',
  'arrange.c',
  'join.c',
  'read.c',
  'rebase.c',
  'result.c',
  'writer.c',
)

core_sources += files(
  'apply.c',
  'failures.c',
  'join.c',
  'printed_units.c',
  'privacy.c',
  'read.c',
  'rebase.c',
  'result.c',
  'saved.c',
  'writer.c',
)

core_sources += files(
  'apply.c',
  'extension.c',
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

core_sources += files(
  'estimate.c',
  'stopping.c',
  'verdict.c',
)

core_sources += files(
  'metrics.c',
  'number.c',
  'pattern.c',
)

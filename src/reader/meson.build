core_sources += files(
  'metrics.c',
  'number.c',
  'pattern.c',
  'records.c',
  'regex_program.c',
  'regex_search.c',
  'unit.c',
)

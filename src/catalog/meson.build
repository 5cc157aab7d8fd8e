core_sources += files(
  'factors.c',
  'knobs.c',
  'mechanisms.c',
  'vectors.c',
  'vulnerabilities.c',
  'wordings.c',
  'workloads.c',
)

core_sources += files(
  '../runner/boot_proof.c',
  '../runner/explore.c',
  'boot_words.c',
  'factor_table.c',
  'factors.c',
  'freebsd.c',
  'knobs.c',
  'mechanisms.c',
  'vectors.c',
  'vulnerabilities.c',
  'wordings.c',
  'workloads.c',
)

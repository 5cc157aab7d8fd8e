core_sources += files(
  'advice.c',
  'failure.c',
  'hooks.c',
  'proof.c',
  'runner.c',
  'sampling.c',
  'visit.c',
)

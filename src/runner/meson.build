core_sources += files(
  'advice.c',
  'errands.c',
  'failure.c',
  'hooks.c',
  'places.c',
  'preload.c',
  'proof.c',
  'runner.c',
  'sampling.c',
  'server.c',
  'values.c',
  'visit.c',
)

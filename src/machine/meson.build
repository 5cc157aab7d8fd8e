core_sources += files(
  'describe.c',
  'freebsd.c',
  'hygiene.c',
  'knobs.c',
  'machine.c',
  'process.c',
  'snapshot.c',
  'system.c',
)

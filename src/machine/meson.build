core_sources += files(
  'describe.c',
  'hygiene.c',
  'machine.c',
  'process.c',
  'snapshot.c',
)

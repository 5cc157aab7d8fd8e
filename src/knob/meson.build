core_sources += files(
  '../catalog/knob_switches.c',
  'cpusets.c',
  'files.c',
  'journal.c',
  'knob.c',
  'lock.c',
  'mounts.c',
  'reach.c',
  'request.c',
  'user.c',
  'values.c',
  'watchdog.c',
)

core_sources += files(
  'cpusets.c',
  'files.c',
  'journal.c',
  'knob.c',
  'lock.c',
  'mounts.c',
  'reach.c',
  'request.c',
  'sysctls.c',
  'user.c',
  'values.c',
  'watchdog.c',
)

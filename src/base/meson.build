common_sources += files(
  'buffer.c',
  'child.c',
  'cpus.c',
  'environment.c',
  'error.c',
  'file.c',
  'interrupt.c',
  'memory.c',
  'parse.c',
  'pids.c',
  'proc.c',
  'scratch.c',
  'strlist.c',
  'text.c',
)

core_sources += files(
  'json.c',
  'lines.c',
  'progress.c',
  'random.c',
  'secrets.c',
  'units.c',
  'warnings.c',
)

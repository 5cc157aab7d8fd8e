core_sources += files(
  'audit.c',
  'explain.c',
  'export.c',
  'page.c',
  'processes.c',
  'text.c',
  'threat.c',
)

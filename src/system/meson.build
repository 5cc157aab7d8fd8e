core_sources += files(
  'free_memory.c',
  'kernel_log.c',
  'lock.c',
  'mounts.c',
  'root.c',
  'site.c',
  'user.c',
)

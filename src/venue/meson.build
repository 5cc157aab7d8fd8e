core_sources += files(
  'host.c',
  'kernel_log.c',
  'link.c',
  'local_agent.c',
)

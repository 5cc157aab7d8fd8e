agent_sources += files(
  'builtin.c',
  'messaging.c',
  'pingpong.c',
  'syscall.c',
)

agent_sources += files(
  'builtin.c',
  'kernel_operations.c',
  'messaging.c',
  'pingpong.c',
  'suite.c',
  'syscall.c',
  'user_operations.c',
)

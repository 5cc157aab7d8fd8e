agent_sources += files(
  '../agent/guest_network.c',
  'builtin.c',
  'kernel_operations.c',
  'messaging.c',
  'pingpong.c',
  'suite.c',
  'syscall.c',
  'user_operations.c',
)

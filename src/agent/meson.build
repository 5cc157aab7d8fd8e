agent_sources += files(
  'capture.c',
  'guest_init.c',
  'launch.c',
  'main.c',
  'sample.c',
  'serve.c',
  'tree.c',
)

common_sources += files(
  'protocol.c',
  'wire.c',
)

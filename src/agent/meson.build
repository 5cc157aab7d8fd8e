agent_sources += files(
  'allocator.c',
  'caches.c',
  'capture.c',
  'elf.c',
  'guest_init.c',
  'keeper.c',
  'launch.c',
  'main.c',
  'sample.c',
  'serve.c',
  'service.c',
  'tree.c',
)

common_sources += files(
  'protocol.c',
  'wire.c',
)

agent_sources += files(
  'caches.c',
  'capture.c',
  'launch.c',
  'main.c',
  'pause.c',
  'sample.c',
  'serve.c',
  'service.c',
  'supervisor.c',
  'tree.c',
)

if is_linux
  agent_sources += files('allocator.c', 'guest_init.c', 'guest_network.c')
  common_sources += files('elf.c')
endif

common_sources += files(
  'protocol.c',
  'wire.c',
)

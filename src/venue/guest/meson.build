core_sources += files(
  'apt.c',
  'debian.c',
  'guest.c',
  'image.c',
  'initramfs.c',
  'kernel.c',
  'modules.c',
  'qemu.c',
  'stage.c',
  'unpack.c',
)

core_sources += files(
  'boot_commands.c',
  'build.c',
  'data.c',
  'document.c',
  'options.c',
  'savings.c',
  'sentences.c',
  'studies_match.c',
  'studies_view.c',
)

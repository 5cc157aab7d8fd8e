core_sources += files(
  'assessment.c',
  'boot_commands.c',
  'data.c',
  'document.c',
  'options.c',
  'savings.c',
  'sentences.c',
)

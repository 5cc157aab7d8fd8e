core_sources += files(
  'figures.c',
  'json.c',
  'layout.c',
  'report.c',
  'sentence.c',
  'text.c',
  'toggle.c',
  'toggle_text.c',
  'warnings.c',
)

core_sources += files(
  'field.c',
  'form.c',
  'grammar.c',
  'pgbench.c',
  'tools.c',
)

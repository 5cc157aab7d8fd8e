fuzz_targets += {'import': files('fuzz_import.c', 'render.c')}

unit_tests += {
  'document': files('document.c'),
  'findings': files('findings.c', 'imported.c'),
  'import': files('import.c', 'imported.c'),
}

fuzz_targets += {'tools': files('fuzz_tools.c')}

unit_tests += {
  'tool-forms': files('forms.c'),
  'tool-outputs': files('outputs.c'),
  'tool-properties': files('properties.c'),
}

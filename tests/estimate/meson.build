fuzz_targets += {'estimate': files('fuzz.c')}

unit_tests += {
  'model': files('model.c'),
  'observe': files('observe.c'),
}

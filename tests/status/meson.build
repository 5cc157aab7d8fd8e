fuzz_targets += {'paste': files('fuzz_paste.c')}

unit_tests += {
  'knowledge': files('knowledge.c'),
  'paste': files('paste.c'),
}

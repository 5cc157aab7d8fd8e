fuzz_targets += {
  'output': files('output.c'),
  'result': files('result.c', '../reports/render.c'),
  'words': files('words.c'),
}

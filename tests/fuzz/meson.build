fuzz_targets += {
  'output': files('output.c'),
  'result': files('result.c'),
  'words': files('words.c'),
}

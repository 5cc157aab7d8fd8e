core_sources += files(
  'csv.c',
  'dataset.c',
  'decimal.c',
  'doubts.c',
  'header.c',
  'hyperfine.c',
  'import.c',
  'pairing.c',
  'records.c',
  'settle.c',
)

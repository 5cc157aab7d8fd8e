core_sources += files(
  'csv.c',
  'document.c',
  'fleet.c',
  'folder.c',
  'intake.c',
  'json.c',
  'measures.c',
  'merge.c',
  'pool.c',
  'state.c',
  'study.c',
  'words.c',
)

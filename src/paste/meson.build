core_sources += files(
  'checker.c',
  'documents.c',
  'facts.c',
  'gathering.c',
  'listing.c',
  'names.c',
  'paste.c',
  'reflow.c',
  'rows.c',
  'verdicts.c',
)

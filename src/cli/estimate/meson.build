cli_sources += files(
  'calibrate.c',
  'commands.c',
  'estimate.c',
  'folded.c',
  'workload.c',
)

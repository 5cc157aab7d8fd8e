cli_sources += files(
  'commands.c',
  'completion.c',
  'console.c',
  'estimate/assess.c',
  'estimate/calibrate.c',
  'estimate/estimate.c',
  'estimate/top.c',
  'estimate/workload.c',
  'input.c',
  'inspect/explain.c',
  'inspect/read.c',
  'inspect/status.c',
  'report/compare.c',
  'report/import.c',
  'report/list.c',
  'report/output.c',
  'report/report.c',
  'report/show.c',
  'request.c',
  'run/dry_run.c',
  'run/factors.c',
  'run/planning.c',
  'run/resume.c',
  'run/run.c',
  'run/tour.c',
  'run/workloads.c',
  'system/alternatives.c',
  'system/campaign.c',
  'system/consent.c',
  'system/exposed.c',
  'system/preview.c',
  'system/restore.c',
)

cli_sources += files(is_linux ? 'estimate/top_screen.c' : '../platform/freebsd/no_screen.c')

# Apart, because the writer of the man pages links the rest.
cli_main = files('main.c')

core_sources += files(
  'activity.c',
  'activity_runs.c',
  'cache.c',
  'calibration.c',
  'cgroup_path.c',
  'cgroup_search.c',
  'cost_estimate.c',
  'entry.c',
  'kernel_work.c',
  'model.c',
  'observations.c',
  'opt_in.c',
  'opt_in_measure.c',
  'opt_in_pieces.c',
  'prices.c',
  'profile.c',
  'published.c',
  'return_table.c',
  'runtime_names.c',
  'service_name.c',
  'sheet.c',
  'summary.c',
  'symbol_classes.c',
  'top_calls.c',
  'watch_target.c',
  'windows.c',
)

if is_linux
  core_sources += files('account.c', 'census.c', 'kernel_names.c', 'watch.c')

  # The names of this architecture's system calls, from the kernel's headers.
  embedded += custom_target(
    'syscall-names',
    input: 'syscall_names.sh',
    output: 'syscall_names.c',
    command: ['sh', '@INPUT@', cc.cmd_array()],
    capture: true,
  )
endif

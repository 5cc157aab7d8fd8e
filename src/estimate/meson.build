core_sources += files(
  'activity.c',
  'cache.c',
  'calibration.c',
  'cgroup_path.c',
  'cost_estimate.c',
  'model.c',
  'prices.c',
  'profile.c',
  'published.c',
  'runtime_names.c',
  'service_name.c',
  'summary.c',
  'symbol_classes.c',
  'watch_target.c',
  'windows.c',
)

if is_linux
  core_sources += files('watch.c')

  # The names of this architecture's system calls, from the kernel's headers.
  embedded += custom_target(
    'syscall-names',
    input: 'syscall_names.sh',
    output: 'syscall_names.c',
    command: ['sh', '@INPUT@', cc.cmd_array()],
    capture: true,
  )
endif

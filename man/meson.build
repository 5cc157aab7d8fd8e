scdoc = find_program('scdoc', required: get_option('man'))
if not scdoc.found() or not meson.can_run_host_binaries()
  subdir_done()
endif

write_page = executable(
  'write-page',
  'write_page.c',
  objects: spectax.extract_objects(cli_sources + agent_sources),
  dependencies: program_dependencies,
)

commands = [
  'assess',
  'calibrate',
  'campaign',
  'compare',
  'estimate',
  'explain',
  'factors',
  'import',
  'list',
  'read',
  'report',
  'restore',
  'resume',
  'run',
  'status',
  'top',
  'workloads',
]

sources = {'spectax-experiment.5': files('spectax-experiment.5.scd')}
pages = ['spectax.1']
foreach command : commands
  pages += 'spectax-' + command + '.1'
endforeach
foreach page : pages
  sources += {
    page: custom_target(
      input: page + '.scd',
      output: page + '.scd',
      command: [write_page, '@INPUT@'],
      capture: true,
    ),
  }
endforeach

foreach page, source : sources
  product += custom_target(
    input: source,
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1],
  )
endforeach

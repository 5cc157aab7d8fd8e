# unit/NAME.c is a cmocka program, and fuzz/NAME.c a libFuzzer target with its seeds in fuzz/NAME/.
unit_tests = [
  'assess',
  'base',
  'boots',
  'capture',
  'catalog',
  'catalog_knowledge',
  'cpu_model',
  'estimate_model',
  'estimate_observe',
  'estimate_pricing',
  'experiment_yaml',
  'exposure',
  'extensions',
  'false_alarms',
  'fleet_pool',
  'import',
  'import_formats',
  'json_writer',
  'kernel_image',
  'paste',
  'plan',
  'ranking',
  'reader',
  'regex',
  'render',
  'replay',
  'report',
  'report_consistency',
  'report_findings',
  'result',
  'runner',
  'secrets',
  'service_name',
  'slices',
  'stats',
  'system',
  'threat_advice',
  'thunks',
  'tool_benchmarks',
  'tool_forms',
  'tool_outputs',
  'tool_properties',
]
fuzz_targets = [
  'cgroup',
  'estimate',
  'experiment',
  'fleet',
  'grub',
  'image',
  'import',
  'import_formats',
  'output',
  'paste',
  'result',
  'tools',
  'words',
]

test_includes = include_directories('.')

if get_option('fuzz')
  render_all = static_library(
    'render-all',
    'support/render_all.c',
    include_directories: test_includes,
    dependencies: core,
  )
  foreach name : fuzz_targets
    executable(
      'fuzz-' + name,
      'fuzz' / name + '.c',
      include_directories: test_includes,
      dependencies: core,
      link_with: render_all,
      c_args: ['-fsanitize=fuzzer'],
      link_args: ['-fsanitize=fuzzer'],
    )
  endforeach
  subdir_done()
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

support = static_library(
  'support',
  '../src/agent/capture.c',
  'support/fake_venue.c',
  'support/generated.c',
  'support/generated_machine.c',
  'support/imported.c',
  'support/kernel_model.c',
  'support/replay.c',
  include_directories: test_includes,
  dependencies: [core, cmocka],
)

foreach name : unit_tests
  program = executable(
    'test-' + name.replace('_', '-'),
    'unit' / name + '.c',
    include_directories: test_includes,
    dependencies: [core, cmocka],
    link_with: support,
  )
  test(name, program, workdir: meson.project_source_root(), timeout: 600)
endforeach

executable('predict-boot', 'support/predict_boot.c', dependencies: core)

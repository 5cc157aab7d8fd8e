test_includes = include_directories('.')

# Each folder adds to these: a name, and its sources.
unit_tests = {}
fuzz_targets = {}

subdir('estimate')
subdir('experiment')
subdir('fleet')
subdir('fuzz')
subdir('kernels')
subdir('readers')
subdir('reports')
subdir('status')
subdir('system')
subdir('unit')

if get_option('fuzz')
  foreach name, sources : fuzz_targets
    executable(
      'fuzz-' + name,
      sources,
      include_directories: test_includes,
      dependencies: core,
      c_args: ['-fsanitize=fuzzer'],
      link_args: ['-fsanitize=fuzzer'],
    )
  endforeach
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and not get_option('fuzz')
  foreach name, sources : unit_tests
    test(
      name,
      executable(
        'test-' + name,
        sources,
        include_directories: test_includes,
        dependencies: [core, cmocka],
      ),
      workdir: meson.project_source_root(),
      timeout: 600,
    )
  endforeach
endif

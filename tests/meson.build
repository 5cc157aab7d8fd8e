test_includes = include_directories('.')

if get_option('fuzz')
  foreach name : ['output', 'result', 'words']
    executable(
      'fuzz-' + name,
      'fuzz' / name + '.c',
      dependencies: core,
      c_args: ['-fsanitize=fuzzer'],
      link_args: ['-fsanitize=fuzzer'],
    )
  endforeach
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and not get_option('fuzz')
  unit_tests = {
    'base': [],
    'capture': files('../src/agent/capture.c'),
    'catalog': [],
    'plan': [],
    'reader': [],
    'replay': files('support/fake_venue.c'),
    'report': files('support/fake_venue.c'),
    'result': files('support/fake_venue.c'),
    'runner': files('support/fake_venue.c'),
    'stats': [],
  }
  foreach name, more : unit_tests
    test(
      name,
      executable(
        'test-' + name,
        ['unit' / name + '.c'] + more,
        include_directories: test_includes,
        dependencies: [core, cmocka],
      ),
      workdir: meson.project_source_root(),
      timeout: 600,
    )
  endforeach
endif

subdir('status')

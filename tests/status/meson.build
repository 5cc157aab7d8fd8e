if get_option('fuzz')
  executable(
    'fuzz-paste',
    'fuzz_paste.c',
    dependencies: core,
    c_args: ['-fsanitize=fuzzer'],
    link_args: ['-fsanitize=fuzzer'],
  )
endif

if cmocka.found() and not get_option('fuzz')
  foreach name : ['paste', 'knowledge']
    test(
      name,
      executable(
        'test-' + name,
        name + '.c',
        include_directories: test_includes,
        dependencies: [core, cmocka],
      ),
    )
  endforeach
endif

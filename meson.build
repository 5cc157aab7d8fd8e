project(
  'spectax',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSPECTAX_VERSION="@0@"'.format(meson.project_version()),
  '-Wconversion',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)

library_versions = {
  'expat': '>= 0',
  'gsl': '>= 0',
  'jansson': '>= 2.13',
  'libutf8proc': '>= 0',
  'yaml-0.1': '>= 0',
  'zlib': '>= 0',
}
libraries = [cc.find_library('m')]
static_libraries = [cc.find_library('m')]
foreach name, version : library_versions
  libraries += dependency(name, version: version)
  static_libraries += dependency(name, version: version, static: true, required: false)
endforeach

# Only `top` needs it, and that is for Linux.
terminal_library = []
if host_machine.system() == 'linux'
  terminal_library = dependency('ncursesw')
  static_libraries += dependency('ncursesw', static: true, required: false)
endif

subdir('src')

program_dependencies = [core, dependency('threads'), terminal_library]
spectax = executable(
  'spectax',
  cli_main + cli_sources + agent_sources,
  dependencies: program_dependencies,
  install: true,
)

# The same objects, linked so that the program needs no library.
executable(
  'spectax-static',
  objects: [spectax.extract_all_objects(recursive: true), core_library.extract_all_objects(recursive: true)],
  dependencies: static_libraries + [dependency('threads')],
  # glibc only warns of a function that would need its shared libraries at run time.
  link_args: ['-static', '-Wl,--fatal-warnings'],
  build_by_default: false,
)

install_subdir('docs', install_dir: get_option('datadir') / 'doc/spectax', strip_directory: true)
install_subdir('schemas', install_dir: get_option('datadir') / 'spectax')
install_subdir('ansible', install_dir: get_option('datadir') / 'spectax')
install_subdir('monitoring', install_dir: get_option('datadir') / 'spectax')

product = [spectax]  # all that is installed and has to be built
subdir('completions')
subdir('man')
alias_target('product', product)

subdir('tests')

project(
  'spectax',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2', 'werror=true'],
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

is_static = get_option('static')
libraries = [
  dependency('jansson', version: '>= 2.13', static: is_static),
  dependency('gsl', static: is_static),
  dependency('yaml-0.1', static: is_static),
  dependency('zlib', static: is_static),
  cc.find_library('m'),
]

subdir('src')

program_dependencies = [core, dependency('threads')]
spectax = executable(
  'spectax',
  cli_main + cli_sources + agent_sources,
  dependencies: program_dependencies,
  # glibc only warns of a function that would need its shared libraries at run time.
  link_args: is_static ? ['-static', '-Wl,--fatal-warnings'] : [],
  install: true,
)

install_subdir('docs', install_dir: get_option('datadir') / 'doc/spectax', strip_directory: true)
install_subdir('schemas', install_dir: get_option('datadir') / 'spectax')
install_subdir('ansible', install_dir: get_option('datadir') / 'spectax')

product = [spectax]  # all that is installed and has to be built
subdir('completions')
subdir('man')
alias_target('product', product)

subdir('tests')

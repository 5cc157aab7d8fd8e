is_linux = host_machine.system() == 'linux'
if not is_linux and [host_machine.system(), host_machine.cpu_family()] != ['freebsd', 'x86_64']
  error('spectax builds for Linux, and for FreeBSD on amd64')
endif

common_sources = []  # in both programs, and so with libc alone
agent_sources = []
core_sources = []
cli_sources = []
embedded = []  # generated sources that carry files inside the program

subdir('agent')
subdir('assess')
subdir('base')
subdir('builtin')
subdir('campaign')
subdir('catalog')
subdir('cli')
subdir('estimate')
subdir('experiment')
subdir('fleet')
subdir('import')
subdir('knob')
subdir('machine')
subdir('paste')
subdir('plan')
subdir('platform')
subdir('reader')
subdir('reader/tools')
subdir('render')
subdir('report')
subdir('result')
subdir('runner')
subdir('stats')
subdir('status')
subdir('switch')
subdir('system')
subdir('venue')

if is_linux
  subdir('agent/observe')
  subdir('venue/guest')
endif

includes = include_directories('.')

subdir('venue/agents')

# clang 14 objects to NULL + 0, the end of an empty array. gcc's sanitizer build keeps the check.
fuzz_args = ['-fsanitize=fuzzer-no-link', '-fno-sanitize=pointer-overflow']

core_library = static_library(
  'core',
  core_sources + common_sources,
  embedded,
  include_directories: includes,
  dependencies: libraries,
  c_args: get_option('fuzz') ? fuzz_args : [],
)
core = declare_dependency(
  link_with: core_library,
  include_directories: includes,
  dependencies: libraries,
)

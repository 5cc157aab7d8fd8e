# Static and never instrumented: it is a guest's first process, and its size shows in every sample.
agent = executable(
  'spectax-agent',
  agent_sources + common_sources,
  include_directories: includes,
  dependencies: [dependency('threads'), cc.find_library('m')],
  c_args: ['-ffunction-sections'],
  link_args: ['-static', '-s', '-Wl,--gc-sections'],
  override_options: ['b_sanitize=none', 'b_coverage=false', 'optimization=2'],
)

# The assembler's .incbin is not a dependency that Ninja sees, so the source carries a checksum.
embedded += custom_target(
  'agent-image',
  input: ['agent_image.S.in', agent],
  output: 'agent_image.S',
  command: ['sh', '-c', 'sed "s|AGENT_PATH|$2|" "$1" && echo "/* $(cksum <"$2") */"', 'sh', '@INPUT@'],
  capture: true,
)

# In both programs: the agent observes what it runs, and spectax watches running processes.
common_sources += files(
  'answer.c',
  'bpf.c',
  'counter.c',
  'counter_programs.c',
  'hardware.c',
  'primitives.c',
  'sampler.c',
  'stacks.c',
  'symbols.c',
  'tally.c',
  'thunks.S',
  'tracker.c',
  'usage.c',
)

agent_sources += files('observation.c')

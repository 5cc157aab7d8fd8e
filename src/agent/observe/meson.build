# In both programs: the agent observes what it runs, and spectax watches running processes.
common_sources += files(
  'answer.c',
  'bpf.c',
  'counter.c',
  'hardware.c',
  'primitives.c',
  'sampler.c',
  'stacks.c',
  'symbols.c',
  'tally.c',
  'thunks.S',
  'tracker.c',
)

agent_sources += files('observation.c')

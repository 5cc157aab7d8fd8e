system = host_machine.system()
common_sources += files('pti.c', system / 'process.c', system / 'speculation.c')
agent_sources += files(system / 'operations.c')
core_sources += files(system / 'sysctl.c')

if not is_linux
  agent_sources += files('freebsd/linux_only_agent.c')
  core_sources += files('freebsd/linux_only.c')
endif

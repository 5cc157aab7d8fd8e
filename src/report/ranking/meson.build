core_sources += files(
  'couplings.c',
  'heat.c',
  'ranking.c',
  'ranks.c',
)

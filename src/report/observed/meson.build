core_sources += files(
  'estimate.c',
  'profile.c',
)

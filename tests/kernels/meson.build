fuzz_targets += {'image': files('fuzz_image.c')}

unit_tests += {
  'boots': files('boots.c', '../support/fake_venue.c'),
  'image': files('image.c'),
  'ranking': files('ranking.c', '../support/fake_venue.c'),
}

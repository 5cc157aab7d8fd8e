unit_tests += {'system': files('system.c')}
fuzz_targets += {'grub': files('fuzz_grub.c')}

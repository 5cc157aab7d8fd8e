fuzz_targets += {'fleet': files('fuzz_fleet.c')}

unit_tests += {'pool': files('pool.c')}

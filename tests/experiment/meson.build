fuzz_targets += {'experiment': files('fuzz_experiment.c')}

unit_tests += {'document': files('document.c')}

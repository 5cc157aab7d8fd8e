core_sources += files(
  'defaults.c',
  'document.c',
  'experiment.c',
  'node.c',
  'options.c',
  'programs.c',
  'recipes.c',
)

recipes = []
foreach name : ['build', 'mariadb', 'nginx', 'pgbench', 'redis', 'sql']
  recipes += files(meson.project_source_root() / 'recipes' / name + '.yaml')
endforeach

embedded += custom_target(
  'recipes',
  input: recipes,
  output: 'recipe_texts.c',
  command: [find_program(meson.project_source_root() / 'scripts/embed-recipes'), '@INPUT@'],
  capture: true,
)

# Every sample starts from a fresh copy, so your tree is only read. A build folder that names the
# tree by its absolute path, as CMake's does, would escape the copy: configure in `command`.
summary: a clean build or test run of a copy of your tree

settings:
  tree: {default: ., type: folder, summary: the source folder}
  command: {default: 'make -j"$(nproc)"', summary: the shell command to time}
  clean: {default: make clean, summary: "run once in the copy first; without that target, make gets -B"}

budget: 10m

setup: |
  set -e
  copy={dir}/$(echo {tree} {clean} | cksum | tr -d ' ')
  cp -a {tree}/. "$copy"
  cd "$copy"
  if [ {clean} = 'make clean' ]; then
    make clean || touch "$copy.unclean"
  else
    eval {clean}
  fi

prepare: |
  set -e
  copy={dir}/$(echo {tree} {clean} | cksum | tr -d ' ')
  rm -rf {dir}/work {dir}/unclean
  cp -a "$copy" {dir}/work
  [ ! -e "$copy.unclean" ] || touch {dir}/unclean

command: |
  [ ! -e {dir}/unclean ] || export MAKEFLAGS="$MAKEFLAGS -B"
  cd {dir}/work && eval {command}

# Every sample starts from a fresh copy, so your tree is only read.
summary: a clean build or test run of a copy of your tree

settings:
  tree: {default: ., type: folder, summary: the source directory}
  command: {default: 'make -j"$(nproc)"', summary: the shell command to time}
  clean:
    default: make clean
    summary: run once in the copy, to clean or configure it; without that target, make gets -B

budget: 10m
# Two copies of your own command may share a cache, and do each other's work.
prefer-slices: {unless: command}

setup: |
  set -e
  tree=$(cd {tree} && pwd -P)
  cp -a "$tree/." {dir}/work
  cd {dir}/work
  if grep -rlF --include=CMakeCache.txt --include=build.ninja --include=config.status \
      --include='[Mm]akefile*' -e "$tree/" -e "$tree'" -e "=$tree" -e "= $tree" . >&2; then
    echo "These name the tree by its full path, so building the copy would change the original." >&2
    echo "Use a tree that is not configured yet, and configure with --param clean=COMMAND." >&2
    exit 1
  fi
  if [ {clean} != 'make clean' ]; then
    (eval {clean})
  elif ! make clean; then
    # Only GNU make takes -B to mean that all is built again.
    case " "{command}" / $(make --version 2>/dev/null | head -c 3)" in
      *" make"*" / GNU" | *" gmake"*) touch .spectax-unclean ;;
      *) echo "Give --param clean=COMMAND, or clean=true if the tree is clean." >&2; exit 1 ;;
    esac
  fi
  cd {dir}
  mv work "$(echo {tree} {clean} {command} | cksum | tr -d ' ')"

prepare: |
  cd {dir} && rm -rf work && cp -a "$(echo {tree} {clean} {command} | cksum | tr -d ' ')" work

command: |
  cd {dir}/work || exit
  [ ! -e .spectax-unclean ] || export MAKEFLAGS="$MAKEFLAGS -B"
  eval {command}

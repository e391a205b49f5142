#!/usr/bin/env bash
# Builds a shared library in this folder, unless it is there: `build.sh driver`, or `build.sh MODULE ENTRY...`.
# NAME.so is a link to a file named by the hash of its sources, which other folders share.
set -euo pipefail
cd "$(dirname "$0")"
name=$1
shift
target=$(readlink "$name.so")
exec 9>"$target.lock"
flock 9
[[ -e $target ]] && exit

flags=(-std=c++17 -shared -fPIC -ffp-contract=off -fno-strict-aliasing -fno-math-errno -Wno-psabi -o "$target.partial")
if grep -qw fma /proc/cpuinfo; then flags+=(-mfma); fi
if [[ $name == driver ]]; then
  g++ "${flags[@]}" -O0 driver.cc -ldl
else
  {
    printf '#include "%s"\n' host.h "$name.cu"
    printf 'ENTRY(%s)\n' "$@"
  } | g++ "${flags[@]}" -O2 -fvisibility=hidden -fno-gnu-unique -I. -x c++ -
fi
mv "$target.partial" "$target"

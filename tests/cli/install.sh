#!/usr/bin/env bash
# An installed copy works from anywhere, and a program outside the tree builds against it.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
[[ $(ldd "$LANES_BIN/lanes") != *asan* ]] || skip "a program without sanitizers cannot use this library"

expect 0 cmake --install "$LANES_BIN/.." --prefix "$PWD/first"
mv first prefix
PATH=$PWD/prefix/bin:$PATH
expect 0 lanes run prefix/share/lanes/input/ising.yaml --set model.L=8 --set train.time=0.2
matches_exact runs/ising
expect 0 lanes --version
for part in commit kernels MPI HDF5 fftw libyaml; do
  said $part
done
for program in lanes analyze; do
  for option in $($program --help | grep -oE '^  --[a-z]+'); do
    grep -qF -- "${option//-/\\-}" prefix/share/man/man1/$program.1 || fail "$program.1 lacks $option"
    grep -qF -- "$option" prefix/share/doc/lanes/docs/running.md || fail "running.md lacks $option"
  done
done

example=prefix/share/lanes/examples/blume-capel
expect 0 cmake -S $example -B example -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_BUILD_TYPE=Release
expect 0 cmake --build example
expect 0 example/blume_capel
awk '{ exit !($6 < 0.001 && $11 > 0.8) }' stdout || fail "a poor net: $(<stdout)"
PKG_CONFIG_PATH=$(dirname "$(find prefix -name lanes.pc)") expect 0 pkg-config --cflags --libs lanes
read -ra flags <stdout
expect 0 cc $example/blume_capel.c "${flags[@]}" -lm -o by_pkg_config

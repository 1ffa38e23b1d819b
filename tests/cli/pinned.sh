#!/usr/bin/env bash
# Short seeded runs give the figures that they have always given. Other random numbers would move each by far more
# than is allowed. The runs end before another compiler's rounding can grow.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export OMP_NUM_THREADS=1
# The figures are those of these kernels, which a CPU with AVX-512 has too.
! LANES_SIMD=avx2 lanes --version &>/dev/null || export LANES_SIMD=avx2

declare -A models=([ising]="beta: 0.44" [potts]="states: 3, beta: 1" [phi4]="m2: -4, lambda: 6")

# The figures are the energy, |m| and G(2), and for a net also ln Z and N F_q.
while read -r model sampler figures; do
  printf '%s\n' "model: {name: $model, L: 8, ${models[$model]}}" "sampler: {name: $sampler}" \
    "train: {steps: 12, batch: 64}" >job.yaml
  sample="count: 400"
  is_net job.yaml || sample="count: 96, chains: 16, thermalization: 4"
  echo "sample: {$sample}" >>job.yaml
  expect 0 lanes run job.yaml --set output="$model-$sampler"
  holds "$model-$sampler" "[[.observables.energy.value, .observables.abs_magnetization.value, .correlator.function[2].value,
    (select(.log_z) | .log_z.value, 64 * .variational_free_energy.value)], [${figures// /,}]] | transpose |
    all(.[0] - .[1] | fabs < 0.005)"
done <<END
ising frontier -1.8183 0.9386 7.1248 61.9962 -129.8861
ising han -1.1560 0.5969 3.0516 58.8251 -128.3175
ising van -1.7182 0.8859 6.3719 61.1551 -129.5924
ising wolff -1.5495 0.8105 5.4404
ising swendsen-wang -1.3743 0.6875 4.1169
potts frontier -1.3776 0.5101 2.2344 131.8726 -129.3132
potts han -1.2953 0.3485 1.1334 131.1231 -128.7021
potts van -1.3388 0.4444 1.7108 131.6148 -129.0756
potts wolff -1.6147 0.7412 4.7263
potts swendsen-wang -1.5999 0.6941 4.4524
phi4 frontier 0.0642 0.1470 0.1934 15.8563 -14.8558
phi4 flow 0.1404 0.1125 0.1186 15.3788 -12.2424
phi4 hmc 0.0964 0.1432 0.1930
END

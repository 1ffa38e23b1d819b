#!/usr/bin/env bash
# Mutual information against exact values.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
all="measure: {mutual_information: [strip, square, diagonal, chessboard]}"

# has RUN PARTITION=VALUE...: by NIS and by NMCMC, with errors under 0.01
has() {
  local pair
  holds "$1" '.verdict == "ok"'
  for pair in "${@:2}"; do
    holds "$1" "[.mutual_information.\"${pair%=*}\" | ., .nmcmc | pull(.; ${pair#*=}) < 4 and .error < 0.01] | all"
  done
}

write_job job.yaml 4 0.3 "$all" "train: {steps: 200}" "sample: {count: 50000}" "scan: {model.beta: [0, 0.3, 0.44, 0.6, 3]}"
expect 0 on 2 1 run job.yaml
has runs/job/beta=0 strip=0 square=0 diagonal=0 chessboard=0
has runs/job/beta=0.3 strip=0.4423347 square=0.4215072 diagonal=0.7051492 chessboard=1.0823213
has runs/job/beta=0.44 strip=0.7284073 square=0.7016024 diagonal=0.8854621 chessboard=1.0863488
has runs/job/beta=0.6 strip=0.7106891 square=0.7054328 diagonal=0.7350537 chessboard=0.7697456
has runs/job/beta=3 {strip,square,diagonal,chessboard}=0.6931472

write_job strip.yaml 8 0.3 "measure: {mutual_information: strip}" "train: {steps: 1000}" "sample: {count: 200000}" \
  "scan: {model.beta: [0.3, 0.44, 0.6], model.L: [8, 10]}"
expect 0 on 2 1 run strip.yaml
for case in 8,0.3,0.8081901 8,0.44,1.1589545 8,0.6,0.7358082 10,0.3,1.0073345 10,0.44,1.3955328 10,0.6,0.7463392; do
  IFS=, read -r L beta exact <<<"$case"
  has "runs/strip/L=$L,beta=$beta" strip="$exact"
done
expect 0 analyze --json runs/strip
jq -e '.fits.area_law | length == 3 and (.[0] | .model.beta == 0.3 and .dof == 0 and
  (.alpha.value - (1.0073345 - 0.8081901) / 4 | fabs) < 4 * .alpha.error and .alpha.error < 0.003)' stdout >/dev/null ||
  fail "wrong area law"

# Half-trained nets and four inner samples
rough=(run strip.yaml --set scan=none --set model.beta=0.44 --set measure.inner_samples=4)
expect 0 lanes "${rough[@]}" --set measure.train_steps=220 --set output=rough
has rough strip=1.1589545
holds rough '.mutual_information.strip.uncorrected | .value - 1.1589545 > 8 * .error'
expect 0 lanes "${rough[@]}" --set measure.train_steps=0 --set output=untrained
expect 3 analyze untrained
said "inner sums for strip are poor"

# enumerate prints the exact value for a job's first partition.
printf '%s\n' 1100 0110 0100 1001 >"an odd one.txt"
printf '\xef\xbb\xbf# typed on Windows\r\nA A . .\r\n. a a .\r\n\r\n.,A,.,.\r\nA B B A' >typed.txt
write_job mask.yaml 4 0.4 "measure: {mutual_information: [an odd one.txt, typed.txt]}" "train: {steps: 200}" "sample: {count: 50000}"
expect 0 lanes run mask.yaml
exact=$(enumerate mask.yaml | jq .information)
has runs/mask "an odd one=$exact" "typed=$exact"
printf '%s\n' 1100 0110 0100 1011 >typed.txt
expect 2 lanes run mask.yaml
said "measure.mutual_information was"
printf '%s\n' 1100 011 >typed.txt
expect 2 lanes check mask.yaml
said "line 2 has 3 sites"
rm ./*.txt
expect 0 analyze runs/mask

write_potts potts.yaml 3 4 critical "$all" "train: {steps: 300}" "sample: {count: 50000}"
expect 0 lanes run potts.yaml
for partition in strip square diagonal chessboard; do
  has runs/potts "$partition=$(enumerate potts.yaml measure.mutual_information=$partition | jq .information)"
done
expect 0 lanes run potts.yaml --set model.beta=6 --set model.states=5 --set sample.count=5000 --set output=cold
has cold {strip,square,diagonal,chessboard}=1.6094379

expect 2 lanes check potts.yaml --set model.L=5
said "even"
expect 2 lanes check potts.yaml --set sampler.name=wolff
said "needs ln Z"

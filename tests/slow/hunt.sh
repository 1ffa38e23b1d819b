#!/usr/bin/env bash
# Random default jobs on lattices with exact answers: no estimate of a run that is ok may be wrong.
# FULL=1 makes it 2000 runs of each suite. Arguments go to tests/hunt/hunt.py, which has --help.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
cd "$OLDPWD" # so that --work means what it seems to

count=100
[[ -z ${FULL:-} ]] || count=2000
"$source_folder/tests/hunt/self_test.py" Exact AnyLattice Judge
suites=(small lattices) status=0
[[ $* != *--suite* ]] || suites=(small) # which the argument overrides
for suite in "${suites[@]}"; do
  "$source_folder/tests/hunt/hunt.py" --suite "$suite" --count "$count" "$@" || status=1
done
exit $status

#!/usr/bin/env bash
# Random default jobs on lattices with exact answers: no estimate of a run that is ok may be wrong.
# FULL=1 makes it 2000 runs. Arguments go to tests/hunt/hunt.py, which has --help.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
cd "$OLDPWD" # so that --work means what it seems to

count=150
[[ -z ${FULL:-} ]] || count=2000
"$source_folder/tests/hunt/self_test.py" Exact Judge
"$source_folder/tests/hunt/hunt.py" --count "$count" "$@"

#!/usr/bin/env bash
# The hunt beside the Potts model's first-order transition, against multicanonical references.
# FULL=1 makes it 500 runs, up to L = 16. Arguments go to tests/hunt/hunt.py, which has --help.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
cd "$OLDPWD" # so that --work means what it seems to

form=(--suite first-order-short --count 24 --sweeps 8000000)
[[ -z ${FULL:-} ]] || form=(--suite first-order --count 500 --sweeps 40000000)
"$source_folder/tests/hunt/self_test.py" Multicanonical
"$source_folder/tests/hunt/hunt.py" "${form[@]}" "$@"

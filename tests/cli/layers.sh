#!/usr/bin/env bash
# A folder includes only from those before it, and only a model's own code and the table name a model.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
cd "$source_folder/src"

layers=(base kernel parallel stats lattice model update sampler survey measure train job store source
  estimate analysis output app api)
[[ $(printf '%s/\n' "${layers[@]}" | sort) == "$(printf '%s\n' */ | sort)" ]] ||
  fail "the folders of src are not those listed here"

allowed=lanes
for layer in "${layers[@]}"; do
  allowed+="|$layer"
  ! grep -rn '^ *# *include "' "$layer" | grep -vE "include \"($allowed)/" >&2 ||
    fail "$layer includes from a later folder"
done

# Comments, and the words of messages, may speak of a model. Code would do so by an identifier, a header or a
# string that is just its name. "spins" is also a plain word, so alone it counts only as a type, folder or string.
models=$(basename -a model/*/ | paste -sd '|')
distinct=$(basename -a model/*/ | grep -vx spins | paste -sd '|')
# shellcheck disable=SC2016 # perl's variables
found=$(find . ../tools/analyze ../include -name '*.[ch]' ! -path './model/*/*' ! -path ./model/types.c \
  ! -path ./app/bench_cases.c -print0 | models=$models distinct=$distinct xargs -0 perl -0777 -ne '
    while (m{/\*.*?\*/|//[^\n]*|\x27(?:\\.|[^\\\x27])*\x27|("(?:\\.|[^\\"])*"|\w+)}gs) {
      my $token = $1 // next;
      print "$ARGV: $token\n" if $token =~ m{^"($ENV{models})"$|^"model/($ENV{models})/|^($ENV{models})_type$}
        || $token =~ /^(\w*_)?($ENV{distinct})(_\w*)?$/i;
    }')
[[ -z $found ]] || fail "code outside a model's folder names a model:"$'\n'"$found"

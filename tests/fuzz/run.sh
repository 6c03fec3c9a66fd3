#!/usr/bin/env bash
# run.sh BUILD_FOLDER [SECONDS | --seeded] [TARGET...] runs fuzz targets, as many at once as there are cores.
set -euo pipefail

build=$(realpath "$1")
shift
options=(-max_total_time=600)
corpus=corpus
if [[ ${1:-} == --seeded ]]; then
  options=(-seed=1 -runs=10000 -reload=0)
  corpus=seeded-corpus
  shift
elif [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  options=(-max_total_time="$1")
  shift
fi

mapfile -t known < <("$build/bin/fuzzers")
(($#)) || set -- "${known[@]}"
for target in "$@"; do
  [[ " ${known[*]} " == *" $target "* ]] || { echo "No target is called $target. They are: ${known[*]}" >&2 && exit 2; }
done

export GCNSIM_CACHE_DIR=$build/compile-cache UBSAN_OPTIONS=print_stacktrace=1

# fuzz TARGET OPTION...
fuzz() {
  local target=$1 folder=$build/runs/$1
  shift
  rm -rf "$folder/seeded-corpus"
  mkdir -p "$folder/$corpus"
  if "$build/bin/fuzzers" --target="$target" "$@" -timeout=30 -len_control=50 -dict=dictionary "$corpus" seeds \
    >"$folder/log" 2>&1; then
    awk -v target="$target" '$2 == "DONE" { edges = $4 } $1 == "Done" { runs = $2; seconds = $5 }
      END { printf "%-12s clean: %d runs in %d s, %d edges covered\n", target, runs, seconds, edges }' "$folder/log"
  else
    grep -av '^#[0-9]' "$folder/log" | tail -n 100
    printf '%-12s FAILED: its log and input are in %s\n' "$target" "$folder"
    return 1
  fi
}

export -f fuzz
export build corpus
printf '%s\n' "$@" | xargs -P "$(nproc)" -I '{}' bash -c 'fuzz "$@"' fuzz '{}' "${options[@]}" || exit 1

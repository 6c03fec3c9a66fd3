#!/usr/bin/env bash
# run.sh BUILD_FOLDER address|thread [CTEST_ARGUMENT...] runs the tests of an instrumented build.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "$1")
kind=$2
shift 2

# The lines of a list, as one regular expression.
any_of() {
  grep -v '^#\|^$' "$here/$1" | paste -s -d '|'
}

selection=(--exclude-regex "$(any_of left_out.txt)")
[[ $kind == address ]] || selection+=(--tests-regex "$(any_of parallel.txt)")

# A test may ignore a child's status and messages, so every process reports to a file, and any file fails the run.
reports=$build/reports
rm -rf "$reports"
mkdir "$reports"
# No command of gcnsim ends with this status, so no test expects it.
common="log_path='$reports/report':log_exe_name=1:exitcode=86:handle_abort=1"
export ASAN_OPTIONS=$common UBSAN_OPTIONS=$common:print_stacktrace=1
export TSAN_OPTIONS="$common:halt_on_error=1:suppressions='$here/races.txt'"
export LSAN_OPTIONS="suppressions='$here/leaks.txt':print_suppressions=0"

status=0
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "${selection[@]}" "$@" || status=1
if [[ -n $(ls "$reports") ]]; then
  head -v -n 60 "$reports"/*
  echo "The sanitizer's reports are in $reports"
  status=1
fi
exit "$status"

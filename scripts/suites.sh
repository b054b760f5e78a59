# shellcheck shell=bash
# Sourced by the scripts that run tests. It says which tests each suite holds, and counts them.

# JUnit's tag expressions. Each test that is no benchmark matches exactly one.
declare -A SUITES=(
  [unit]='!(programs | cluster | lab | long)'
  [programs]='programs & !(cluster | lab | long)'
  [cluster]='cluster & !(lab | long)'
  [long]='long & !lab'
  [small-lab]='lab & small-lab'
  [long-lab]='lab & !small-lab'
)

passed=0
failed=0
skipped=0
owns_lab=

# run_suite SUITE MAVEN_ARGUMENT...: shows only warnings and each test class's result.
# The optimising compiler would cost these short-lived JVMs more than it saves.
run_suite() {
  local log status=0 total failures errors skips
  log=$(mktemp)
  MAVEN_OPTS="-Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.surefire=info ${MAVEN_OPTS:-}" \
    "$RDMABENCH_ROOT/scripts/mvn" "-Dgroups=${SUITES[$1]}" -DexcludedGroups=bench \
    -Dtest.jvm.options=-XX:TieredStopAtLevel=1 "${@:2}" 2>&1 |
    tee "$log" | sed --unbuffered --regexp-extended '/^\[INFO\]/{/Time elapsed/!d}' || status=$?
  while read -r total failures errors skips; do
    ((passed += total - failures - errors - skips, failed += failures + errors, skipped += skips, 1))
  done < <(sed --quiet --regexp-extended \
    's/^\[\w+\] Tests run: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)$/\1 \2 \3 \4/p' "$log")
  rm "$log"
  return "$status"
}

# run_built_suite SUITE MAVEN_ARGUMENT...: straight after a build. Maven would compile all again for each new jar.
run_built_suite() {
  run_suite "$@" -Dmaven.compiler.useIncrementalCompilation=false
}

# run_lab_suite SUITE: in a new lab, of what is in dist/.
run_lab_suite() {
  owns_lab=1
  "$RDMABENCH_ROOT/lab/lab" up 4
  step "Testing in the lab"
  run_built_suite "$1" test
}

# run_script SCRIPT ARGUMENT...: it counts as one test.
run_script() {
  "$RDMABENCH_ROOT/scripts/$1" "${@:2}"
  ((++passed))
}

# A step that fails outside a test, such as a linter, counts as one failure.
finish() {
  local status=$?
  [[ -z $owns_lab ]] || "$RDMABENCH_ROOT/lab/lab" down || status=1
  ((status == 0 || failed > 0)) || failed=1
  ((failed == 0)) || status=1
  step "It took $((SECONDS / 60)) min $((SECONDS % 60)) s. Skipped tests: $skipped"
  echo "$passed passed, $failed failed"
  exit "$status"
}
trap finish EXIT

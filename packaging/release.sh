# shellcheck shell=bash
# What a release consists of, and where scripts/dist leaves it.

DIST=$RDMABENCH_ROOT/dist
RUNNER_ARCHIVE=$DIST/images/rdmabench-runner.tar
OPERATOR_ARCHIVE=$DIST/images/rdmabench-operator.tar
CHART=$RDMABENCH_ROOT/helm/rdmabench
export RUNNER_ARCHIVE OPERATOR_ARCHIVE

release_version() { chart_field appVersion; }

chart_archive() { echo "$DIST/rdmabench-$(chart_field version).tgz"; }

chart_field() { awk -v key="$1:" '$0 ~ "^" key {gsub(/["\047]/, "", $2); print $2}' "$CHART/Chart.yaml"; }

build_dist_if_missing() { [[ -e $RUNNER_ARCHIVE && -e $OPERATOR_ARCHIVE ]] || "$RDMABENCH_ROOT/scripts/dist"; }

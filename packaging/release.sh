# shellcheck shell=bash
# What a release consists of, and where scripts/dist leaves it.

DIST=$RDMABENCH_ROOT/dist
CHART=$RDMABENCH_ROOT/helm/rdmabench

# image_archive NAME ARCHITECTURE
image_archive() {
  case $2 in
    x86_64) echo "$DIST/images/rdmabench-$1.tar" ;;
    aarch64) echo "$DIST/images/arm64/rdmabench-$1.tar" ;;
  esac
}

release_archive() { echo "$DIST/rdmabench-$(release_version)-linux-$1.tar.gz"; }

release_version() { chart_field appVersion; }

chart_archive() { echo "$DIST/rdmabench-$(chart_field version).tgz"; }

chart_field() { awk -v key="$1:" '$0 ~ "^" key {gsub(/["\047]/, "", $2); print $2}' "$CHART/Chart.yaml"; }

# build_dist_if_missing [ARCHITECTURE]: x86_64 is always built.
build_dist_if_missing() {
  [[ -e $(image_archive runner "${1:-x86_64}") ]] || RDMABENCH_ARCHITECTURES=${1:-x86_64} "$RDMABENCH_ROOT/scripts/dist"
}

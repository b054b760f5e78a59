# shellcheck shell=bash
# Builds and lints lab/device-plugin.

# Prints a folder with the program rxe-device-plugin.
device_plugin() { cached device-plugin build_device_plugin "$(cat "$LAB_SOURCE"/device-plugin/* | digest)"; }

build_device_plugin() { with_go go build -buildvcs=false -ldflags '-s -w' -o "$1/rxe-device-plugin"; }

lint_device_plugin() {
  local unformatted
  unformatted=$(with_go gofmt -d .) || true
  [[ -z $unformatted ]] || fail "lab/device-plugin is not as gofmt would have it:"$'\n'"$unformatted"
  with_go go vet
}

with_go() {
  local go
  go=$(conda_env go go-nocgo=1.25)
  env --chdir "$LAB_SOURCE/device-plugin" --unset GOROOT PATH="$go/bin:$PATH" CGO_ENABLED=0 GOENV=off GOPROXY=off \
    GOTOOLCHAIN=local GOCACHE="$RDMABENCH_CACHE/go/build" XDG_CONFIG_HOME="$RDMABENCH_CACHE/go/config" "$@"
}

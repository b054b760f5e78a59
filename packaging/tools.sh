# shellcheck shell=bash
# Pinned programs, installed on first use, that stand in for whatever this machine has under the same names.

jq() {
  local prefix
  prefix=$(conda_env jq jq=1.8) || exit
  "$prefix/bin/jq" "$@"
}

patchelf() {
  local prefix
  prefix=$(conda_env patchelf patchelf) || exit
  "$prefix/bin/patchelf" "$@"
}

# Its policy is about the signatures of the images that it reads, and we read only our own.
skopeo() {
  local prefix
  prefix=$(conda_env skopeo skopeo=1.22.0) || exit
  "$prefix/bin/skopeo" --insecure-policy "$@"
}

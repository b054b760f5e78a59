# shellcheck shell=bash
# Writes container images as `docker save` does, with no container engine.

# Every packaged file has this time. Equal contents then give equal layers, and an AOT cache, which records the
# times of its jars, stays valid in an image.
FILE_TIME=2026-01-01T00:00:00Z

# write_layer TREE LAYER
write_layer() {
  tar --create --file "$2" --directory "$1" --sort name --mtime "$FILE_TIME" --owner 0 --group 0 --numeric-owner .
}

# write_image ARCHIVE NAME:TAG CONFIG_JSON LAYER...: for x86_64, or for $ARCHITECTURE.
write_image() {
  local archive=$1 name=$2 config=$3 parts=$1.parts layer sum sums=()
  shift 3
  mkdir "$parts"
  for layer; do
    sum=$(sha256sum <"$layer" | cut -d' ' -f1)
    sums+=("$sum")
    ln -s "$layer" "$parts/$sum.tar"
  done
  jq --null-input --argjson config "$config" --arg created "$FILE_TIME" \
    --arg architecture "$(debian_architecture "${ARCHITECTURE:-x86_64}")" --args \
    '{$architecture, os: "linux", $created, $config,
      rootfs: {type: "layers", diff_ids: ($ARGS.positional | map("sha256:" + .))}}' "${sums[@]}" >"$parts/config.json"
  jq --null-input --arg name "$name" --args \
    '[{Config: "config.json", RepoTags: [$name], Layers: ($ARGS.positional | map(. + ".tar"))}]' "${sums[@]}" \
    >"$parts/manifest.json"
  tar --create --file "$archive" --directory "$parts" --dereference --mtime "$FILE_TIME" \
    --owner 0 --group 0 --numeric-owner --mode 644 manifest.json config.json "${sums[@]/%/.tar}"
  rm -r "$parts"
}

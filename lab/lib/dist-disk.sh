# shellcheck shell=bash
# A node's second disk, which is made again for each dist/: the command line, and containerd's store with the images.

# dist_disk NODE_SYSTEM: prints a folder with dist.img.
dist_disk() {
  local system=$1 contents
  # The runner image holds the command line, so the images stand for all of dist/.
  contents=$(cat "$DIST"/images/*.tar "$LAB_SOURCE/lib/fill-dist-disk" | cksum)
  cached dist-disk build_dist_disk "$system" "$contents"
}

build_dist_disk() {
  local folder=$1 system=$2
  mkdir -p "$folder/pause/bin"
  cp "$system/root/usr/bin/busybox" "$folder/pause/bin/"
  write_layer "$folder/pause" "$folder/pause-layer.tar"
  write_image "$folder/pause.tar" rdmabench/pause:lab '{"Entrypoint": ["/bin/busybox", "sleep", "inf"]}' \
    "$folder/pause-layer.tar"
  unshare --mount --net --pid --fork --kill-child \
    "$LAB_SOURCE/lib/fill-dist-disk" "$folder/dist.img" "$system/root" "$DIST" "$folder/pause.tar" "$DIST"/images/*.tar
}

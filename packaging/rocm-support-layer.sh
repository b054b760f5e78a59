# shellcheck shell=bash
# ROCm's runtime must know the node's GPUs, so a pod takes it from the node. It needs these libraries beside it.

rocm_support_layer() { cached rocm-support-layer build_rocm_support_layer; }

build_rocm_support_layer() {
  local debian=$1/debian tree=$1/tree
  unpack_debian "$DEBIAN_13" "$debian" libdrm-amdgpu1 libelf1t64 libnuma1 libstdc++6
  mkdir "$tree"
  (cd "$debian" && cp -a --parents --target-directory "$tree" usr/share/{doc,libdrm} \
    usr/lib/x86_64-linux-gnu/lib{drm,drm_amdgpu,numa,stdc++,z,zstd}.so.* usr/lib/x86_64-linux-gnu/libelf*)
  rm -rf --one-file-system "$debian"
  finish_layer "$1"
}

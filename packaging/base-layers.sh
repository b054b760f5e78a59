# shellcheck shell=bash
# The layers that no change to rdmabench touches. Each function prints a folder with layer.tar.

debian_layer() { cached debian-layer build_debian_layer; }

java_layer() {
  local runtime
  runtime=$(java_runtime)
  cached java-layer build_java_layer "$runtime"
}

rdma_core_layer() {
  use_rdma_core
  cached rdma-core-layer build_rdma_core_layer "$(basename "$RDMA_CORE"/conda-meta/rdma-core-*.json .json)"
}

# A C library, and a shell for looking around.
build_debian_layer() {
  local tree=$1/tree
  unpack_debian "$DEBIAN_13" "$tree" coreutils dash grep
  # The first three describe the machine that builds.
  rm -rf --one-file-system "$tree"/etc/{apt,hostname,resolv.conf} "$tree"/usr/share/{info,locale,man} "${tree:?}"/dev/*
  printf '%s\n' root:x:0:0::/root:/bin/sh rdmabench:x:65532:65532::/tmp:/bin/sh >"$tree/etc/passwd"
  printf '%s\n' root:x:0: rdmabench:x:65532: >"$tree/etc/group"
  finish_layer "$1"
}

build_java_layer() {
  mkdir -p "$1/tree/opt/rdmabench"
  cp -a "$2" "$1/tree/opt/rdmabench/lib"
  finish_layer "$1"
}

# libibverbs has the folders of its providers compiled in, so it is installed anew, as if into /usr.
# There the dynamic loader finds it with no configuration.
build_rdma_core_layer() {
  local usr=$1/tree/usr version build prefix
  IFS=- read -r version build <<<"${2#rdma-core-}"
  prefix=$(conda_env rdma-core-for-image --relocate-prefix=/usr "rdma-core=$version=$build")
  mkdir -p "$usr"/{bin,etc,lib}
  cp -a "$prefix"/bin/ibv_{devices,devinfo} "$usr/bin/"
  cp -a "$prefix/etc/libibverbs.d" "$usr/etc/"
  cp -a "$prefix/lib/libibverbs" "$prefix"/lib/lib{ibverbs,rdmacm,nl-3,nl-route-3}.so.* \
    "$prefix"/lib/lib{efa,hns,ionic,mana,mlx4,mlx5}.so.* "$usr/lib/"
  finish_layer "$1"
}

finish_layer() {
  write_layer "$1/tree" "$1/layer.tar"
  rm -rf --one-file-system "$1/tree"
}

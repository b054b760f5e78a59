# shellcheck shell=bash
# The layers that no change to rdmabench touches. Each function prints a folder with layer.tar, for $ARCHITECTURE.

debian_layer() { cached "debian-layer-$ARCHITECTURE" build_debian_layer; }

java_layer() {
  local runtime
  runtime=$(java_runtime "$ARCHITECTURE")
  cached "java-layer-$ARCHITECTURE" build_java_layer "$runtime"
}

rdma_core_layer() {
  if [[ $ARCHITECTURE == x86_64 ]]; then
    use_rdma_core
    cached rdma-core-layer-x86_64 build_rdma_core_layer "$(basename "$RDMA_CORE"/conda-meta/rdma-core-*.json .json)"
  else
    cached "rdma-core-layer-$ARCHITECTURE" build_debian_rdma_core_layer
  fi
}

# The C and C++ libraries, and a shell for looking around.
build_debian_layer() {
  local tree=$1/tree
  unpack_debian "$DEBIAN_13" "$tree" coreutils dash grep libstdc++6 zlib1g
  # The first three describe the machine that builds.
  rm -rf --one-file-system "$tree"/etc/{apt,hostname,resolv.conf} "$tree"/usr/share/{info,locale,man} "${tree:?}"/dev/*
  printf '%s\n' root:x:0:0::/root:/bin/sh rdmabench:x:65532:65532::/tmp:/bin/sh >"$tree/etc/passwd"
  printf '%s\n' root:x:0: rdmabench:x:65532: >"$tree/etc/group"
  finish_layer "$1"
}

build_java_layer() {
  mkdir -p "$1/tree/opt/rdmabench"
  cp -a "$2" "$1/tree/opt/rdmabench/lib"
  rm -rf "$1/tree/opt/rdmabench/lib/glibc"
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
  cp -a "$prefix/lib/libibverbs" "$prefix"/lib/lib{ibverbs,ibumad,rdmacm,nl-3,nl-route-3}.so.* \
    "$prefix"/lib/lib{efa,hns,ionic,mana,mlx4,mlx5}.so.* "$usr/lib/"
  finish_layer "$1"
}

build_debian_rdma_core_layer() {
  local debian=$1/debian tree=$1/tree libraries=usr/lib/$ARCHITECTURE-linux-gnu
  unpack_debian "$DEBIAN_13" "$debian" ibverbs-providers ibverbs-utils libibumad3 librdmacm1t64
  mkdir "$tree"
  (cd "$debian" && cp -a --parents --target-directory "$tree" etc/libibverbs.d usr/bin/ibv_{devices,devinfo} usr/share/doc/*/copyright \
    "$libraries/libibverbs" "$libraries"/lib{ibverbs,ibumad,rdmacm,nl-3,nl-route-3,efa,hns,mana,mlx4,mlx5}.so.*)
  rm -rf --one-file-system "$debian"
  finish_layer "$1"
}

finish_layer() {
  write_layer "$1/tree" "$1/layer.tar"
  rm -rf --one-file-system "$1/tree"
}

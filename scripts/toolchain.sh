# shellcheck shell=bash
# Sourced by the other scripts. Installs the pinned build tools into the user's cache on first use and puts
# them first on the PATH, so that no build depends on the machine's own java, mvn or gcc.

RDMABENCH_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
RDMABENCH_CACHE=${RDMABENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rdmabench}
export RDMABENCH_ROOT RDMABENCH_CACHE

fail() {
  echo "error: $*" >&2
  exit 1
}

step() { echo "==> $*" >&2; }

# conda_env NAME PACKAGE...: prints the folder of an environment that holds those conda-forge packages.
# The folder is named after the list, so that a changed pin installs anew.
conda_env() {
  local name=$1 prefix
  shift
  prefix=$RDMABENCH_CACHE/env/$name-$(echo "$*" | sha256sum | cut -c1-8)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$RDMABENCH_CACHE/env"
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      step "Installing $*"
      rm -rf "$prefix"
      micromamba create --quiet --yes --root-prefix "$RDMABENCH_CACHE/mamba" --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" >&2 || fail "micromamba could not install $*"
      touch "$prefix/.complete"
    ) 9>"$prefix.lock" || exit
  fi
  echo "$prefix"
}

# What every build needs.
use_build_tools() {
  local tools
  tools=$(conda_env build openjdk=25.0.2 maven=3.9.16 kubernetes-helm=4.2.0 shellcheck=0.11.0) || exit
  export JAVA_HOME=$tools/lib/jvm
  export PATH=$JAVA_HOME/bin:$tools/bin:$PATH
}

# etcd, the Kubernetes control plane, kubelet and kubectl, in $KUBERNETES_BIN.
use_kubernetes() {
  local kubernetes
  kubernetes=$(conda_env kubernetes etcd kubernetes-{server,node,client}=1.34.3) || exit
  export KUBERNETES_BIN=$kubernetes/bin
}

# The rdma-core that the runner image carries, with its headers, in $RDMA_CORE.
use_rdma_core() {
  RDMA_CORE=$(conda_env rdma-core rdma-core=65.0) || exit
  export RDMA_CORE
}

# C compilers and vendors' headers for the tests alone: they check our layouts and build the stand-in devices.
use_c_compilers() {
  local compilers
  use_rdma_core
  compilers=$(conda_env compilers gcc_impl_linux-64=15 gcc_impl_linux-aarch64=15) || exit
  export CC_X86_64=$compilers/bin/x86_64-conda-linux-gnu-gcc CC_AARCH64=$compilers/bin/aarch64-conda-linux-gnu-gcc
  GPU_HEADERS=$(conda_env gpu-headers --no-deps cuda-cudart-dev_linux-64=13.2.75 rocr-runtime=6.3.3) || exit
  export GPU_HEADERS
}

[[ $(uname -s) == Linux ]] || fail "rdmabench builds on Linux only, and this is $(uname -s)."
command -v micromamba >/dev/null ||
  fail "micromamba is not on the PATH. Install it first: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"

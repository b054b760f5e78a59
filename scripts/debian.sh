# shellcheck shell=bash
# Sourced after toolchain.sh and cache.sh. Gets Debian's packages, all but install_host_packages without root.

DEBIAN_12=bookworm
DEBIAN_13=trixie
export DEBIAN_12 DEBIAN_13

# debian_architecture ARCHITECTURE: the name that Debian, images and Kubernetes have for what uname calls so.
debian_architecture() {
  case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) fail "rdmabench builds for x86_64 and aarch64, not for '$1'." ;;
  esac
}

# install_host_packages PACKAGE...: installs on this machine those that it lacks.
install_host_packages() {
  local package missing=()
  require_apt
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  # One broken third-party list fails the update; the install says so if a list that matters is missing.
  apt-get update -qq >&2 || true
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt-get could not install ${missing[*]}"
}

# host_package PACKAGE: prints a folder with the files of this machine's release of one package.
# It is unpacked and not installed, so no service starts.
host_package() { cached "$1" unpack_host_package "$1"; }

unpack_host_package() {
  local folder=$1 package=$2 lists=$RDMABENCH_CACHE/apt-lists
  local apt=(apt-get -qq -o "Dir::State::Lists=$lists" -o "Dir::Cache=$lists" -o "APT::Sandbox::User=$(id -un)")
  require_apt
  mkdir -p "$lists/partial"
  "${apt[@]}" update || true
  (cd "$folder" && "${apt[@]}" download "$package") || fail "apt-get could not download $package"
  dpkg-deb --extract "$folder/${package}"_*.deb "$folder"
  rm "$folder/${package}"_*.deb
}

# unpack_debian RELEASE FOLDER PACKAGE...: the files of those packages and all they depend on. No script of theirs runs.
# They are for x86_64, or for $ARCHITECTURE.
unpack_debian() {
  local release=$1 folder=$2 mode=chrootless architecture
  shift 2
  ((EUID)) || mode=root
  architecture=$(debian_architecture "${ARCHITECTURE:-x86_64}")
  bootstrap_debian --mode="$mode" --variant=extract --architectures="$architecture" --include="base-files $*" "$release" "$folder"
}

# install_debian RELEASE FOLDER PACKAGE...: a configured system with those packages. Needs root.
install_debian() {
  local release=$1 folder=$2
  shift 2
  bootstrap_debian --mode=root --variant=essential --include="$*" \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' "$release" "$folder"
}

bootstrap_debian() {
  local mmdebstrap isolate=()
  mmdebstrap=$(host_package mmdebstrap)
  # As root it mounts /dev and /proc in the tree. In a namespace of their own those mounts cannot outlive it.
  ((EUID)) || isolate=(unshare --mount)
  PATH=$mmdebstrap/usr/bin:$PATH "${isolate[@]}" mmdebstrap --quiet --aptopt='Acquire::Retries "3"' \
    --aptopt="APT::Sandbox::User \"$(id -un)\"" "$@" </dev/null || fail "mmdebstrap could not fetch Debian's packages"
}

require_apt() {
  command -v apt-get >/dev/null || fail "apt-get is not on the PATH. The images and the lab build on Debian 12 or newer."
}

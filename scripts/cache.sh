# shellcheck shell=bash
# Sourced after toolchain.sh. Keeps what is slow to build in the user's cache.

# Builders run inside $(...), where bash would otherwise go on after a failed command.
shopt -s inherit_errexit

# cached NAME BUILDER [ARGUMENT...]: prints the folder that the function BUILDER filled, given as its first argument.
# It is built anew, and replaces the last, when the arguments or the file that defines BUILDER change.
cached() {
  local name=$1 builder=$2 home folder
  shift 2
  home=$RDMABENCH_CACHE/built/$name
  folder=$home/$({ cat "$(defining_file "$builder")" && echo "$builder $*"; } | digest)
  if [[ ! -e $folder.complete ]]; then
    mkdir -p "$RDMABENCH_CACHE/built"
    (
      flock 9
      [[ -e $folder.complete ]] && exit
      step "Building $name"
      rm -rf --one-file-system "$home"
      umask 022
      mkdir -p "$folder"
      "$builder" "$folder" "$@" >&2 9>&-
      touch "$folder.complete"
    ) 9>"$home.lock"
  fi
  echo "$folder"
}

# A short digest of standard input.
digest() { sha256sum | cut -c1-12; }

defining_file() (
  shopt -s extdebug
  declare -F "$1" | cut -d' ' -f3-
)

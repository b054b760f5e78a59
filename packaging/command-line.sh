# shellcheck shell=bash
# Lays out the command line for one architecture, and packs it as a release archive.

OLDEST_GLIBC=2.17
declare -A JAVA_GLIBC=([x86_64]=2.17 [aarch64]=2.38)

# stage_command_line FOLDER ARCHITECTURE: makes bin/ and lib/ of what Maven last built.
stage_command_line() {
  local bin=$1/bin lib=$1/lib runtime
  runtime=$(java_runtime "$2")
  mkdir -p "$bin"
  cp -a "$runtime" "$lib"
  install "$RDMABENCH_ROOT/packaging/launcher" "$bin/rdmabench"
  install "$RDMABENCH_ROOT/cli/src/main/resources/io/rdmabench/cli/output/rdmabench-record" "$bin/"
  # The names by which kubectl finds a plugin, and its completion.
  ln -s rdmabench "$bin/kubectl-rdmabench"
  ln -s rdmabench "$bin/kubectl_complete-rdmabench"
  cat "$RDMABENCH_ROOT"/packaging/{jvm,command-line}.options >"$lib/jvm.options"
  printf '%s\n' "version=$(release_version)" "architecture=$2" "oldest_glibc=$OLDEST_GLIBC" "java_glibc=${JAVA_GLIBC[$2]}" >"$lib/release"
  install -m 644 "$RDMABENCH_ROOT/cli/target/rdmabench.jar" "$lib/"
  install -m 644 -D --target-directory "$lib/lib" "$RDMABENCH_ROOT"/cli/target/lib/*.jar
  java "$RDMABENCH_ROOT/packaging/RestampClasses.java" "$lib"/lib/picocli-*.jar
  fix_file_times "$lib"
}

# write_checksums FOLDER: a run on many hosts knows its release by the digest of this list, and checks each copy against it.
write_checksums() (
  cd "$1" || exit
  sums=$(find bin lib -type f -print0 | LC_ALL=C sort --zero-terminated | xargs --null sha256sum)
  echo "$sums" >lib/SHA256SUMS
)

# write_release_archive FOLDER ARCHIVE: the two files that describe the release come first, where a run finds them at once.
write_release_archive() {
  local top
  top=$(basename "$2" .tar.gz)
  { printf '%s\n' lib/release lib/SHA256SUMS && (cd "$1" && find bin lib | grep -vxE 'lib/(release|SHA256SUMS)' | LC_ALL=C sort); } |
    tar --create --gzip --file "$2" --transform "s,^,$top/,S" --mtime "$FILE_TIME" --owner 0 --group 0 --numeric-owner \
      --sort name --directory "$1" --no-recursion --files-from - \
      --directory "$RDMABENCH_ROOT" --recursion LICENSE examples
}

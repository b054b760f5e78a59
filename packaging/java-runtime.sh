# shellcheck shell=bash
# The Java runtime that the command line and both images carry, and its AOT caches.

# Prints a folder with jvm/ and the libraries that it needs beyond the C library, which it finds beside itself.
java_runtime() { cached java-runtime build_java_runtime "$JAVA_HOME"; }

# conda-forge's JDK has no jmods and so cannot be jlinked. We copy it without its tools and sources.
build_java_runtime() {
  local folder=$1 jdk=$2
  mkdir -p "$folder/jvm/bin"
  cp "$jdk/bin/java" "$folder/jvm/bin/"
  cp -RL "$jdk"/{conf,legal,lib,release} "$folder/jvm/"
  rm -f "$folder"/jvm/lib/{src.zip,ct.sym,server/classes_*.jsa}
  cp -L "$jdk"/../{libgcc_s.so.1,libstdc++.so.6,libz.so.1} "$folder/"
  chmod -R u+w,go=u-w "$folder"
}

# train_aot_cache CACHE JAVA_ARGUMENT...: runs a program once, and keeps its classes loaded and linked for later starts.
train_aot_cache() {
  local cache=$1 output
  # The run sees none of the builder's settings, and resolves no host name.
  local java=(timeout 300 env --ignore-environment LANG=C.UTF-8 KUBECONFIG=/dev/null
    "$DIST/lib/jvm/bin/java" -Djdk.net.hosts.file=/dev/null)
  shift
  output=$("${java[@]}" -XX:AOTMode=record "-XX:AOTConfiguration=$cache.config" "$@" 2>&1 &&
    "${java[@]}" -XX:AOTMode=create "-XX:AOTConfiguration=$cache.config" "-XX:AOTCache=$cache" "$@" 2>&1) ||
    fail "The training run for $(basename "$cache") failed:"$'\n'"$(grep -v $'^\tat ' <<<"$output")"
  rm -f "$cache.config"
  chmod 644 "$cache"
}

# fix_file_times FOLDER: before training, since the cache records them.
fix_file_times() { find "$1" -exec touch --no-dereference --date "$FILE_TIME" {} +; }

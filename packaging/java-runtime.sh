# shellcheck shell=bash
# The Java runtime that the command line and both images carry.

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

# fix_file_times FOLDER: before the training runs, since an AOT cache records them.
fix_file_times() { find "$1" -exec touch --no-dereference --date "$FILE_TIME" {} +; }

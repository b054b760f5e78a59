# shellcheck shell=bash
# The Java runtime that the command line and both images carry.

# java_runtime ARCHITECTURE: prints a folder with jvm/, and with the libraries that it needs beyond the host's.
java_runtime() { cached "java-runtime-$1" "build_java_runtime_$1" "$JAVA_HOME"; }

# conda-forge's JDK has no jmods and so cannot be jlinked. We copy it without its tools and sources.
build_java_runtime_x86_64() {
  local folder=$1 jdk=$2
  copy_runtime "$jdk" "$folder/jvm"
  cp -L "$jdk"/../{libgcc_s.so.1,libstdc++.so.6,libz.so.1} "$folder/"
  chmod -R u+w,go=u-w "$folder"
}

# Debian's Java needs glibc 2.38, which Ubuntu 22.04 and RHEL 9 lack. On those the launcher uses the one in glibc/.
# The host's libibverbs runs on that too, since glibc keeps its old symbols.
build_java_runtime_aarch64() {
  local folder=$1 debian=$1/debian libraries=$1/debian/usr/lib/aarch64-linux-gnu jre link
  ARCHITECTURE=aarch64 unpack_debian "$DEBIAN_13" "$debian" openjdk-25-jre-headless
  jre=$debian/usr/lib/jvm/java-25-openjdk-arm64
  # Debian makes the list of certificate authorities as it installs. Its other settings are links into /etc.
  install -D "$2/lib/security/cacerts" "$debian/etc/ssl/certs/java/cacerts"
  find "$jre" -lname '/*' | while read -r link; do
    cp --remove-destination "$debian$(readlink "$link")" "$link"
  done
  copy_runtime "$jre" "$folder/jvm"
  install -D "$libraries/ld-linux-aarch64.so.1" "$folder/glibc/ld.so"
  # The host's libpthread and the like would not fit this libc, which has taken them in.
  cp -L "$libraries"/lib{anl,c,dl,gcc_s,m,pthread,resolv,rt,stdc++,util,z}.so.? "$folder/glibc/"
  for link in libc6 libstdc++6 zlib1g; do
    cp -L "$debian/usr/share/doc/$link/copyright" "$folder/glibc/$link.copyright"
  done
  rm -rf --one-file-system "$debian"
  chmod -R u+w,go=u-w "$folder"
}

copy_runtime() {
  mkdir -p "$2/bin"
  cp "$1/bin/java" "$2/bin/"
  cp -RL "$1"/{conf,legal,lib,release} "$2/"
  rm -f "$2"/lib/{src.zip,ct.sym,server/classes_*.jsa}
  rm -rf "$2"/lib/{client,zero}
}

# fix_file_times FOLDER: before the training runs, since an AOT cache records them.
fix_file_times() { find "$1" -exec touch --no-dereference --date "$FILE_TIME" {} +; }

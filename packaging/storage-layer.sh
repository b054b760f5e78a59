# shellcheck shell=bash
# What a storage test runs: fio, the helpers that mount NFS and SMB, unshare and blkid.

STORAGE_PROGRAMS=(usr/sbin/{mount.nfs,mount.cifs,blkid} usr/bin/unshare)

# Debian's fio brings Debian's libibverbs. On x86_64 that would be a second one, so conda-forge's fio goes there.
storage_layer() {
  local FIO_PREFIX=
  [[ $ARCHITECTURE != x86_64 ]] || use_fio
  cached "storage-layer-$ARCHITECTURE" build_storage_layer "$FIO_PREFIX"
}

build_storage_layer() {
  local debian=$1/debian tree=$1/tree fio=$2 libraries=usr/lib/$ARCHITECTURE-linux-gnu program
  local packages=(cifs-utils nfs-common netbase util-linux) programs=("${STORAGE_PROGRAMS[@]}")
  if [[ -n $fio ]]; then
    install -D "$fio/bin/fio" "$tree/opt/fio/bin/fio"
    copy_libraries "$fio/bin/fio" "$fio/lib" "$tree/opt/fio/lib"
    mkdir -p "$tree/usr/bin"
    ln -s /opt/fio/bin/fio "$tree/usr/bin/fio"
  else
    packages+=(fio)
    programs+=(usr/bin/fio)
  fi
  unpack_debian "$DEBIAN_13" "$debian" "${packages[@]}"
  for program in "${programs[@]}"; do
    install -D "$debian/$program" "$tree/$program"
    copy_libraries "$debian/$program" "$debian/$libraries" "$tree/$libraries"
  done
  install -D -m 644 --target-directory "$tree/etc" "$debian"/etc/{netconfig,protocols,rpc,services}
  (cd "$debian" && cp -a --parents --target-directory "$tree" usr/share/doc/*/copyright)
  rm -rf --one-file-system "$debian"
  finish_layer "$1"
}

# copy_libraries PROGRAM FROM TO: those in that folder or one below that the program loads, but for the C library's own.
copy_libraries() {
  local from=$2 to=$3 name library
  for name in $(patchelf --print-needed "$1"); do
    library=$(find "$from" -maxdepth 2 -name "$name" -printf '%d %p\n' | sort | sed -n '1s/^. //p')
    if [[ -n $library && ! -e $to/$name && ! $name =~ ^(ld-linux|lib(c|m|resolv)\.so) ]]; then
      install -D -m 644 "$library" "$to/$name"
      copy_libraries "$library" "$from" "$to"
    fi
  done
}

# Also for the tests, which measure a folder of this machine.
use_fio() { FIO_PREFIX=$(conda_env fio fio=3.41) || exit; }

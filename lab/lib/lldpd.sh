# shellcheck shell=bash
# Debian's lldpd, in a root of its own: as a package of this machine, it would start to speak on the real network.

build_lldpd_system() {
  install_debian "$DEBIAN_13" "$1/root" lldpd
  # It looks up its own name, and no DNS server is within its reach.
  echo 'hosts: files' >"$1/root/etc/nsswitch.conf"
}

lldpd_system() { cached lldpd-system build_lldpd_system; }

# exec_lldpd FOLDER NAME OPTION...: becomes an lldpd that announces this system name every second, in the caller's
# network. The folder gets its socket, and an lldpctl that asks it.
exec_lldpd() {
  local folder=$1 name=$2 root
  root=$(lldpd_system)/root
  install -d -m 755 "$folder" "$folder/lldpd"
  printf 'configure %s\n' "system hostname $name" 'lldp tx-interval 1' >"$folder/lldpd.conf"
  chmod 644 "$folder/lldpd.conf"
  printf '#!/bin/sh\nexec nsenter --target %s --mount chroot "%s" /usr/sbin/lldpctl "$@"\n' $$ "$root" >"$folder/lldpctl"
  chmod 755 "$folder/lldpctl"
  # It reads in /proc whether it is a router.
  # shellcheck disable=SC2016
  exec unshare --mount sh -ec 'mount --bind "$1" "$0/run"; mount -t proc proc "$0/proc"; shift
    exec chroot "$0" /usr/sbin/lldpd -d -O /run/lldpd.conf "$@"' "$root" "$folder" "${@:3}"
}

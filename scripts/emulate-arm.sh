# shellcheck shell=bash
# Runs ARM programs under qemu-user. Sourced after debian.sh, unless only emulate_arm is used.

# Prints the path of a static qemu-aarch64.
qemu_aarch64() { echo "$(cached qemu-aarch64 unpack_qemu_aarch64)/qemu-aarch64"; }

unpack_qemu_aarch64() {
  unpack_debian "$DEBIAN_13" "$1/debian" qemu-user
  cp "$1/debian/usr/bin/qemu-aarch64" "$1/"
  rm -rf --one-file-system "$1/debian"
}

# emulate_arm QEMU COMMAND...: the kernel hands each ARM program below that command to qemu.
# The rule lives in a user namespace, which Linux allows from 6.7, and so changes nothing for the rest of the machine.
emulate_arm() {
  # The start of an ELF file of 64 bits, and its machine number at byte 18.
  local rule=':aarch64:M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
  rule+=':\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --user --map-root-user --mount sh -ec \
    'mount -t binfmt_misc rules /mnt && printf %s "$0" >/mnt/register && exec "$@"' "$rule:$1:F" "${@:2}"
}

# shellcheck shell=bash
# The slow part of a node, which no change to rdmabench touches: Debian, its kernel and the kubelet.

NODE_PACKAGES=(
  busybox-static kmod mount openssh-server procps
  containerd containernetworking-plugins
  iproute2 iptables iputils-ping nftables
  ibverbs-providers ibverbs-utils perftest rdmacm-utils
  cifs-utils e2fsprogs fio ksmbd-tools nfs-kernel-server nvme-cli open-iscsi
  lvm2 mdadm udev
)
# What it takes to mount the disks. The rest of the modules are on them.
BOOT_MODULES=(virtio_pci virtio_blk crc32c_generic ext4)

# Prints a folder with system.img, the tree root/ that it was made from, vmlinuz and boot-modules/.
node_system() { cached node-system build_node_system "$KUBERNETES_BIN/kubelet"; }

build_node_system() {
  local folder=$1 kubelet=$2
  install_debian "$DEBIAN_13" "$folder/root" "${NODE_PACKAGES[@]}"
  add_kernel "$folder"
  add_debian12_perftest "$folder"
  install "$kubelet" "$folder/root/usr/bin/kubelet"
  ln -s /mnt/dist/rdmabench/bin/rdmabench "$folder/root/usr/bin/rdmabench"
  : >"$folder/root/etc/resolv.conf"
  # Each node makes up names of its own as it boots.
  rm -f "$folder/root"/etc/{nvme/host{id,nqn},iscsi/initiatorname.iscsi,ssh/ssh_host_*}
  mke2fs -q -t ext4 -O ^has_journal -d "$folder/root" "$folder/system.img" 8G >/dev/null
}

# Unpacked and not installed, since installing it would build an initramfs that we do not use.
add_kernel() {
  local folder=$1 unpacked=$1/kernel version smb_direct
  unpack_debian "$DEBIAN_13" "$unpacked" linux-image-amd64
  version=$(ls "$unpacked/usr/lib/modules")
  mv "$unpacked/boot/vmlinuz-$version" "$folder/vmlinuz"
  rm -r "$unpacked/usr/lib/modules/$version"/kernel/{sound,drivers/{gpu,iio,media,net/{ethernet,wireless}}}
  mv "$unpacked/usr/lib/modules" "$folder/root/usr/lib/"
  rm -rf --one-file-system "$unpacked"
  # Those in updates/ take the place of Debian's own, which stay for a test of a kernel without SMB Direct.
  smb_direct=$(smb_direct_modules "$version")
  install -D -m 644 --target-directory "$folder/root/usr/lib/modules/$version/updates" "$smb_direct"/*.ko
  chroot "$folder/root" depmod "$version"
  copy_boot_modules "$folder" "$version"
}

# Numbered in the order in which they must be loaded.
copy_boot_modules() {
  local folder=$1 version=$2 module position=10
  mkdir "$folder/boot-modules"
  chroot "$folder/root" modprobe --set-version "$version" --show-depends --all "${BOOT_MODULES[@]}" |
    awk '$1 == "insmod" && !seen[$2]++ {print $2}' |
    while read -r module; do
      position=$((position + 1))
      xz --decompress --stdout "$folder/root$module" >"$folder/boot-modules/$position-$(basename "$module" .xz)"
    done
}

# The older perftest has another handshake. It runs on Debian 13's libraries.
add_debian12_perftest() {
  local folder=$1 unpacked=$1/debian12
  unpack_debian "$DEBIAN_12" "$unpacked" perftest
  install -D --target-directory "$folder/root/opt/perftest-debian12/bin" "$unpacked"/usr/bin/ib_*_{bw,lat}
  rm -rf --one-file-system "$unpacked"
}

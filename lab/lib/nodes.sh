# shellcheck shell=bash
# The nodes: QEMU guests that share two disks and keep their changes apart, in files that vanish with them.

NODE_MEMORY_MIB=3072
KVM_CPUS=(-cpu host -smp 2)
# One CPU, since with two QEMU may run stale code while the kernel patches itself, and the node panics.
# An old model, since AVX and fast string moves are slower to emulate than the plain code that they replace.
EMULATED_CPUS=(-cpu Westmere -smp 1)
NODE_BOOT_SECONDS=300

# write_initrd NUMBER NODE_SYSTEM DEVICE_PLUGIN: lab/node/ and the node's identity travel in it, to be laid over the disk.
write_initrd() {
  local number=$1 system=$2 plugin=$3
  local tree=$LAB_STATE/initrd-tree
  local kubernetes=$tree/overlay/etc/kubernetes
  install -D "$LAB_SOURCE/initrd-init" "$tree/init"
  install -D "$system/root/usr/bin/busybox" "$tree/bin/busybox"
  cp -R "$system/boot-modules" "$tree/modules"
  cp -R "$LAB_SOURCE/node" "$tree/overlay"
  cp "$plugin/rxe-device-plugin" "$tree/overlay/usr/local/sbin/"
  install -D -m 600 "$LAB_KEYS/ssh.pub" "$tree/overlay/root/.ssh/authorized_keys"

  issue_kubeconfig "system:node:node$number" system:nodes >"$kubernetes/kubeconfig"
  issue_certificate "node$number" "IP:$(node_address "$number")"
  cp "$LAB_KEYS/authority.crt" "$kubernetes/"
  cp "$LAB_KEYS/node$number.crt" "$kubernetes/kubelet.crt"
  cp "$LAB_KEYS/node$number.key" "$kubernetes/kubelet.key"

  # The ssh server refuses a key in a folder that others can write to.
  chmod -R go-w "$tree"
  (cd "$tree" && find . | cpio --create --format newc --owner 0:0 --quiet) >"$LAB_STATE/node$number.initrd"
  rm -r "$tree"
}

# A node that is short of CPU as it boots miscalibrates its clock, by as much as three times. So it is told the rate
# of this machine's TSC, which on x86 is half of BogoMIPS.
tsc_khz() {
  awk '/^bogomips/ { printf "%d", $3 * 500; exit }' /proc/cpuinfo
}

boot_node() {
  local number=$1 count system dist accelerator cpus=("${KVM_CPUS[@]}") rail links=()
  { read -r count && read -r system && read -r dist && read -r accelerator; } <"$LAB_STATE/machine"
  [[ $accelerator == kvm ]] || cpus=("${EMULATED_CPUS[@]}")
  for rail in 0 1; do
    links+=(-netdev "tap,id=eth$rail,ifname=node$number-eth$rail,script=no,downscript=no")
    links+=(-device "virtio-net-pci,netdev=eth$rail,mac=52:54:00:$((77 + rail)):00:1$number,romfile=")
  done
  start_process "node$number" qemu-system-x86_64 -nodefaults -display none -serial stdio -no-reboot \
    -accel "$accelerator" "${cpus[@]}" -m "$NODE_MEMORY_MIB" \
    -kernel "$system/vmlinuz" -initrd "$LAB_STATE/node$number.initrd" \
    -append "console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable tsc_early_khz=$(tsc_khz) LAB_NODE=$number LAB_NODE_COUNT=$count" \
    -drive "file=$system/system.img,format=raw,if=virtio,snapshot=on" \
    -drive "file=$dist/dist.img,format=raw,if=virtio,snapshot=on" \
    -device virtio-rng-pci "${links[@]}"
}

power_off() {
  stop_processes "node$1" "node$1-ssh"
  rm -f "$LAB_STATE/processes/node$1"{,-ssh} "$LAB_STATE/node$1.ssh"
}

power_on() {
  power_off "$1"
  # It makes up a new host key.
  ssh-keygen -R "$(node_address "$1")" -f "$LAB_KEYS/known_hosts" >/dev/null 2>&1
  boot_node "$1"
  # The cluster may not have missed it yet, so its word is not enough.
  wait_for "node$1 to boot" "$NODE_BOOT_SECONDS" \
    in_lab ssh -F "$LAB_STATE/ssh_config" -n "node$1" test -S /var/lib/kubelet/device-plugins/rxe.sock
  wait_for_node "$1"
}

# choose_accelerator NODE_SYSTEM: prints kvm or tcg. Some virtual machines have a /dev/kvm that cannot run a guest,
# so KVM must boot our kernel as far as its panic for want of a disk.
choose_accelerator() {
  local console=
  if [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
    console=$(timeout 20 qemu-system-x86_64 -nodefaults -display none -serial stdio -no-reboot -accel kvm -cpu host \
      -m 512 -kernel "$1/vmlinuz" -append 'console=ttyS0 quiet panic=-1' </dev/null 2>&1) || true
  fi
  if [[ $console == *"Unable to mount root fs"* ]]; then echo kvm; else echo tcg; fi
}

wait_for_node() {
  local node=node$1
  wait_for "$node to be ready and offer rdmabench.io/rxe" "$NODE_BOOT_SECONDS" is_node_usable "$node"
  # One connection carries every later command, and spares each a key exchange under emulation.
  start_process "$node-ssh" ssh -F "$LAB_STATE/ssh_config" -M -N "$node"
  wait_for "ssh to $node" 60 test -S "$LAB_STATE/$node.ssh"
}

is_node_usable() {
  local fields='{.status.conditions[?(@.type=="Ready")].status} {.status.allocatable.rdmabench\.io/rxe} {.spec.taints}'
  [[ $(lab_kubectl get node "$1" --output "jsonpath=$fields") == "True "[1-9]" " ]]
}

write_ssh_config() {
  local number
  for number in $(seq "$1"); do
    printf 'Host node%s\n  HostName %s\n' "$number" "$(node_address "$number")"
  done >"$LAB_STATE/ssh_config"
  cat >>"$LAB_STATE/ssh_config" <<CONFIG
Host *
  User root
  IdentityFile $LAB_KEYS/ssh
  IdentityAgent none
  UserKnownHostsFile $LAB_KEYS/known_hosts
  StrictHostKeyChecking accept-new
  KexAlgorithms curve25519-sha256
  ControlPath $LAB_STATE/%n.ssh
  ConnectTimeout 30
  BatchMode yes
  LogLevel ERROR
CONFIG
}

# exec_on_node NODE COMMAND...: ssh joins its arguments for a shell, so each is quoted first.
exec_on_node() {
  local node=$1
  shift
  [[ $node =~ ^node[1-9]$ && -e $LAB_STATE/processes/$node ]] ||
    fail "The lab has no node '$node'. It has: $(process_names | grep -x 'node.' | xargs)."
  exec_in_lab ssh -F "$LAB_STATE/ssh_config" -T "$node" -- "${*@Q}"
}

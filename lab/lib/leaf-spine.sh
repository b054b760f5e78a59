# shellcheck shell=bash
# Routers between the nodes' second links: three leaves and four spines, each a network namespace.

# With two leaves, no measurement could tell one leaf's uplink from the other's.
LEAVES=(0 1 2)
SPINES=(0 1 2 3)

router_ip() { ip -netns "$LAB_NETNS-$1" "${@:2}"; }

# on_router ROUTER COMMAND...: runs a command of this machine in leaf0, spine2 and so on.
on_router() {
  [[ -e /run/netns/$LAB_NETNS-$1 ]] || fail "The lab has no router '$1'. Run: lab/lab leaf-spine up"
  nsenter --net="/run/netns/$LAB_NETNS-$1" "${@:2}"
}

add_router() {
  ip netns add "$LAB_NETNS-$1"
  # Policy 3 hashes on the addresses and ports alone, so one flow label always takes one path.
  on_router "$1" tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv4/fib_multipath_hash_seed <<<1 >/dev/null
  on_router "$1" tee /proc/sys/net/ipv4/fib_multipath_hash_policy <<<3 >/dev/null
  on_router "$1" tee /proc/sys/net/ipv4/fib_multipath_hash_fields <<<$((0x37)) >/dev/null
}

# add_uplink LEAF SPINE: each end is named after the router at the other.
add_uplink() {
  local leaf=$1 spine=$2 subnet=10.80.$(($1 * 16 + $2))
  router_ip "leaf$leaf" link add "spine$spine" mtu "$LAB_MTU_BYTES" type veth \
    peer "leaf$leaf" mtu "$LAB_MTU_BYTES" netns "$LAB_NETNS-spine$spine"
  router_ip "leaf$leaf" address add "$subnet.1/30" dev "spine$spine"
  router_ip "spine$spine" address add "$subnet.2/30" dev "leaf$leaf"
  router_ip "leaf$leaf" link set "spine$spine" up
  router_ip "spine$spine" link set "leaf$leaf" up
  router_ip "spine$spine" route add "10.79.$leaf.0/24" via "$subnet.1"
}

# The even nodes are on leaf0. The odd ones take turns on the other two.
leaf_of() { echo $(($1 % 2 == 0 ? 0 : 1 + $1 / 2 % 2)); }

# add_leaf LEAF: its ports to the nodes are members of the bridge "nodes".
add_leaf() {
  local leaf=$1 spine next_hops=()
  add_router "leaf$leaf"
  router_ip "leaf$leaf" link add nodes mtu "$LAB_MTU_BYTES" up type bridge mcast_snooping 0
  router_ip "leaf$leaf" address add "10.79.$leaf.1/24" dev nodes
  for spine in "${SPINES[@]}"; do
    add_uplink "$leaf" "$spine"
    next_hops+=(nexthop via "10.80.$((leaf * 16 + spine)).2")
  done
  router_ip "leaf$leaf" route add default "${next_hops[@]}"
}

# plug_node NUMBER: into the port swpN of its leaf. The cable is a bridge of two ports that lets LLDP through.
plug_node() {
  local number=$1 leaf
  leaf=$(leaf_of "$number")
  lab_ip link add "cable$number" mtu "$LAB_MTU_BYTES" up type bridge mcast_snooping 0 group_fwd_mask 0x4000
  lab_ip link set "node$number-eth1" master "cable$number"
  lab_ip link add "plug$number" mtu "$LAB_MTU_BYTES" master "cable$number" up type veth \
    peer "swp$number" mtu "$LAB_MTU_BYTES" netns "$LAB_NETNS-leaf$leaf"
  router_ip "leaf$leaf" link set "swp$number" master nodes up
  (exec_on_node "node$number" sh -ec "ip address del 10.78.0.1$number/24 dev eth1
    ip address add 10.79.$leaf.1$number/24 dev eth1
    ip route add 10.79.0.0/16 via 10.79.$leaf.1
    rdma link add rxe1 type rxe netdev eth1")
}

unplug_node() {
  local number=$1
  (exec_on_node "node$number" sh -c "rdma link del rxe1; ip -4 address flush dev eth1
    ip address add 10.78.0.1$number/24 dev eth1")
  lab_ip link set "node$number-eth1" master br1
  lab_ip link delete "plug$number" || true
  lab_ip link delete "cable$number" || true
}

start_lldpd() {
  start_process "lldpd-$1" nsenter --net="/run/netns/$LAB_NETNS-$1" \
    "$LAB_SOURCE/lab" lldpd "$LAB_STATE/lldpd-$1" "$1" -I 'swp*'
  wait_for "the lldpd of $1" 60 "$LAB_STATE/lldpd-$1/lldpctl"
}

stop_lldpd() {
  stop_processes "lldpd-$1"
  rm -rf --one-file-system "$LAB_STATE"/{,processes/}"lldpd-$1"
}

# Each node gets rxe1, on 10.79.LEAF.1N.
leaf_spine_up() {
  local leaf spine number
  lldpd_system >/dev/null
  for spine in "${SPINES[@]}"; do add_router "spine$spine"; done
  for leaf in "${LEAVES[@]}"; do add_leaf "$leaf"; done
  for number in $(node_numbers); do plug_node "$number"; done
  for leaf in "${LEAVES[@]}"; do start_lldpd "leaf$leaf"; done
}

leaf_spine_down() {
  local leaf number
  for leaf in "${LEAVES[@]}"; do stop_lldpd "leaf$leaf"; done
  for number in $(node_numbers); do unplug_node "$number"; done
  remove_routers
}

remove_routers() {
  local router
  for router in /run/netns/"$LAB_NETNS"-{leaf,spine}?; do
    [[ ! -e $router ]] || ip netns delete "${router##*/}"
  done
}

node_numbers() { lab_ip -brief link show | sed --quiet 's/^node\([0-9]\)-eth1 .*/\1/p'; }

leaf_spine() {
  case $1 in
    up | down) "leaf_spine_$1" ;;
    *) fail "leaf-spine takes up or down, not '$1'." ;;
  esac
}

# shellcheck shell=bash
# Routers between the nodes' second links: two leaves and four spines, each a network namespace.

LEAVES=(0 1)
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

# The odd nodes are on leaf1 and the even ones on leaf0. Each gets rxe1, on 10.79.LEAF.1N.
leaf_spine_up() {
  local leaf spine number next_hops
  for spine in "${SPINES[@]}"; do add_router "spine$spine"; done
  for leaf in "${LEAVES[@]}"; do
    add_router "leaf$leaf"
    lab_ip link add "leaf$leaf" mtu "$LAB_MTU_BYTES" master br1 up type veth \
      peer nodes mtu "$LAB_MTU_BYTES" netns "$LAB_NETNS-leaf$leaf"
    router_ip "leaf$leaf" address add "10.79.$leaf.1/24" dev nodes
    router_ip "leaf$leaf" link set nodes up
    next_hops=()
    for spine in "${SPINES[@]}"; do
      add_uplink "$leaf" "$spine"
      next_hops+=(nexthop via "10.80.$((leaf * 16 + spine)).2")
    done
    router_ip "leaf$leaf" route add default "${next_hops[@]}"
  done
  for number in $(node_numbers); do
    (exec_on_node "node$number" sh -ec "ip address del 10.78.0.1$number/24 dev eth1
      ip address add 10.79.$((number % 2)).1$number/24 dev eth1
      ip route add 10.79.0.0/16 via 10.79.$((number % 2)).1
      rdma link add rxe1 type rxe netdev eth1")
  done
}

leaf_spine_down() {
  local number
  for number in $(node_numbers); do
    (exec_on_node "node$number" sh -c "rdma link del rxe1; ip -4 address flush dev eth1
      ip address add 10.78.0.1$number/24 dev eth1")
  done
  remove_routers
}

remove_routers() {
  local router
  for router in /run/netns/"$LAB_NETNS"-{leaf,spine}?; do
    [[ ! -e $router ]] || ip netns delete "${router##*/}"
  done
}

node_numbers() { lab_ip -brief link show master br1 | sed --quiet 's/^node\([0-9]\)-eth1 .*/\1/p'; }

leaf_spine() {
  case $1 in
    up | down) "leaf_spine_$1" ;;
    *) fail "leaf-spine takes up or down, not '$1'." ;;
  esac
}

# shellcheck shell=bash
# The lab's network namespace: a bridge for each rail, and routes to the pods.

LAB_NETNS=rdmabench-lab
LAB_MTU_BYTES=4200 # Room for RoCE's largest payload, 4096 bytes, and its headers.
HOST_ADDRESS=10.77.0.1
# The API server listens on the address of the Service "kubernetes" itself, so the nodes need no kube-proxy.
SERVICE_SUBNET=10.96.0.0/24
API_ADDRESS=10.96.0.1
export SERVICE_SUBNET

node_address() { echo "10.77.0.1$1"; }

lab_ip() { ip -netns "$LAB_NETNS" "$@"; }

create_network() {
  local rail
  ip netns add "$LAB_NETNS" || fail "The lab needs a network namespace, and this machine refuses to make one."
  lab_ip link set lo up
  lab_ip address add "$API_ADDRESS/32" dev lo
  for rail in 0 1; do
    lab_ip link add "br$rail" mtu "$LAB_MTU_BYTES" up type bridge mcast_snooping 0
  done
  lab_ip address add "$HOST_ADDRESS/24" dev br0
  lab_ip address add 10.78.0.1/24 dev br1
}

# connect_node NUMBER: makes nodeN-eth0 and nodeN-eth1, the switch's ends of its two links.
connect_node() {
  local number=$1 rail
  for rail in 0 1; do
    lab_ip tuntap add "node$number-eth$rail" mode tap
    lab_ip link set "node$number-eth$rail" master "br$rail" mtu "$LAB_MTU_BYTES" up
  done
  lab_ip route add "10.244.$number.0/24" via "$(node_address "$number")"
}

remove_network() {
  remove_routers
  [[ ! -e /run/netns/$LAB_NETNS ]] || ip netns delete "$LAB_NETNS"
}

in_lab() (exec_in_lab "$@")

# exec_in_lab COMMAND...: becomes that command, in the lab's network and with the lab's cluster as its only one.
exec_in_lab() {
  exec nsenter --net="/run/netns/$LAB_NETNS" env --unset={HTTP,HTTPS,ALL}_PROXY --unset={http,https,all}_proxy \
    --unset=HELM_{KUBEAPISERVER,KUBECONTEXT,KUBETOKEN,NAMESPACE} \
    KUBECONFIG="$LAB_STATE/kubeconfig" KUBECACHEDIR="$LAB_STATE/kubectl" KUBERC=off \
    HELM_{CACHE,CONFIG,DATA}_HOME="$LAB_STATE/helm" "$@"
}

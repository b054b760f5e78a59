# GKE Standard, on A3 Ultra or A4 nodes with multi-networking and the Networks rdma-0 to rdma-7.
#   helm install rdmabench CHART -n rdmabench --create-namespace --set image.registry=REGISTRY -f examples/values/gke.yaml
runner:
  # For a benchmark that declares rails of its own.
  resourceName: networking.gke.io.networks/rdma-0
  # GKE moves the cards' interfaces into the pod.
  hostNetwork: false
  podAnnotations:
    networking.gke.io/default-interface: eth0
    networking.gke.io/interfaces: |
      [{"interfaceName": "eth0", "network": "default"},
       {"interfaceName": "eth2", "network": "rdma-0"}, {"interfaceName": "eth3", "network": "rdma-1"},
       {"interfaceName": "eth4", "network": "rdma-2"}, {"interfaceName": "eth5", "network": "rdma-3"},
       {"interfaceName": "eth6", "network": "rdma-4"}, {"interfaceName": "eth7", "network": "rdma-5"},
       {"interfaceName": "eth8", "network": "rdma-6"}, {"interfaceName": "eth9", "network": "rdma-7"}]
# Each Network is a resource of one unit.
rails:
  - {resourceName: networking.gke.io.networks/rdma-0}
  - {resourceName: networking.gke.io.networks/rdma-1}
  - {resourceName: networking.gke.io.networks/rdma-2}
  - {resourceName: networking.gke.io.networks/rdma-3}
  - {resourceName: networking.gke.io.networks/rdma-4}
  - {resourceName: networking.gke.io.networks/rdma-5}
  - {resourceName: networking.gke.io.networks/rdma-6}
  - {resourceName: networking.gke.io.networks/rdma-7}

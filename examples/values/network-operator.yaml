# NVIDIA's network operator, with the shared-device plugin of its NicClusterPolicy.
#   helm install rdmabench CHART -n rdmabench --create-namespace --set image.registry=REGISTRY -f examples/values/network-operator.yaml
runner:
  # "rdma/" and the resourceName in rdmaSharedDevicePlugin.config. With sriovDevicePlugin, it is that pool's name,
  # such as nvidia.com/hostdev. RoCE on virtual functions also needs rails: see examples/roce-sriov.yaml.
  resourceName: rdma/rdma_shared_device_a
exporter:
  # Node Feature Discovery, which the operator brings, sets this on nodes with an NVIDIA card.
  nodeSelector: {feature.node.kubernetes.io/pci-15b3.present: "true"}

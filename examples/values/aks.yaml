# AKS, on InfiniBand VMs set up as in Azure/aks-rdma-infiniband. The default tolerations cover the taint sku=gpu.
#   helm install rdmabench CHART -n rdmabench --create-namespace --set image.registry=REGISTRY -f examples/values/aks.yaml
runner:
  # The shared-device plugin's. With the SR-IOV plugin it is rdma/ib, a pool with one unit for each card.
  resourceName: rdma/shared_ib
exporter:
  nodeSelector: {feature.node.kubernetes.io/pci-15b3.present: "true"}

# OpenShift, with NVIDIA's network operator. The chart finds OpenShift by its API, and grants the SCC itself.
#   helm install rdmabench CHART -n rdmabench --create-namespace --set image.registry=REGISTRY -f examples/values/openshift.yaml
runner:
  # As in your NicClusterPolicy, where it is often rdma_shared_device_eth for RoCE.
  resourceName: rdma/rdma_shared_device_ib
  # OpenShift keeps TCP 9000 to 9999 open between its nodes, and a cloud's firewall may close the rest.
  controlPort: 9478

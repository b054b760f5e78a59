# OKE, on BM.GPU.H100.8 nodes set up as in oracle-quickstart/oci-hpc-oke.
#   helm install rdmabench CHART -n rdmabench --create-namespace --set image.registry=REGISTRY -f examples/values/oke.yaml
runner:
  # There is no device plugin. A privileged pod on the host's network has all the cards.
  resourceName: ""
  nodeSelector: {node.kubernetes.io/instance-type: BM.GPU.H100.8}
exporter:
  nodeSelector: {node.kubernetes.io/instance-type: BM.GPU.H100.8}
# The devices and the traffic class of Oracle's NCCL test for this shape: NCCL_IB_HCA, and NCCL_IB_TC=41, which is DSCP 10.
rails:
  - {match: {device: mlx5_0}, dscp: 10}
  - {match: {device: mlx5_1}, dscp: 10}
  - {match: {device: mlx5_3}, dscp: 10}
  - {match: {device: mlx5_4}, dscp: 10}
  - {match: {device: mlx5_5}, dscp: 10}
  - {match: {device: mlx5_6}, dscp: 10}
  - {match: {device: mlx5_7}, dscp: 10}
  - {match: {device: mlx5_8}, dscp: 10}
  - {match: {device: mlx5_9}, dscp: 10}
  - {match: {device: mlx5_10}, dscp: 10}
  - {match: {device: mlx5_12}, dscp: 10}
  - {match: {device: mlx5_13}, dscp: 10}
  - {match: {device: mlx5_14}, dscp: 10}
  - {match: {device: mlx5_15}, dscp: 10}
  - {match: {device: mlx5_16}, dscp: 10}
  - {match: {device: mlx5_17}, dscp: 10}

# RoCE on SR-IOV virtual functions, as a training pod gets them: one resource and one Multus attachment a rail.
# Copy both from such a pod, and add a rail for each further card. See docs/reference/networks.md.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: roce-sriov
spec:
  rails:
    - name: rail0
      resourceName: nvidia.com/rail0
      attachment: netops/rail0
      # A link that trained lower, or whose Ethernet MTU is too small for this, then fails the run.
      linkRate: 400Gb/s
      mtu: 4096
      # The class that the switches keep lossless. NCCL_IB_TC is four times this.
      dscp: 26
    - name: rail1
      resourceName: nvidia.com/rail1
      attachment: netops/rail1
      linkRate: 400Gb/s
      mtu: 4096
      dscp: 26
  tests:
    - name: write-bw
      operation: Write
      messageSizes: [1Mi]
      queuePairs: [8]
    - name: read-bw
      operation: Read
      messageSizes: [1Mi]
      queuePairs: [8]
    # Where PFC or ECN is set wrongly, pairs look well and this collapses. It takes three nodes.
    - name: incast
      operation: Write
      pattern: {type: Incast}
      messageSizes: [1Mi]
      queuePairs: [8]
    - name: write-lat
      operation: Write
      measure: Latency
      duration: 1s

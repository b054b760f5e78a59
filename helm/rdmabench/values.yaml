image:
  # Where `make push` put the images "operator" and "runner".
  registry: rdmabench
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the chart's namespace.
  pullSecrets: []

# The rails of a benchmark that declares none, written as in spec.rails. If there are none, they are found.
rails: []

# How far a result may lie from the median of its like, unless a benchmark says otherwise.
tolerance:
  bandwidth: 10%
  latency: 100%

runner:
  # The device plugin's resource that a runner requests, and by which `spec: {}` chooses its nodes.
  # With "", runners request none and every node is chosen.
  resourceName: rdma/rdma_shared_device_a
  # RoCE needs the port's interface in the pod. Set this to false only if the pod network itself carries RDMA.
  # A rail with an attachment or a claimTemplate never uses the host's network.
  hostNetwork: true
  # The TCP port on which runners meet. 0 takes any free one; set it if a firewall stands between the nodes.
  controlPort: 0
  # How long a runner may take to become ready, its image's pull included.
  startTimeout: 5m
  # How long a peer may stay silent.
  peerTimeout: 60s
  # Each rail polls on a core of its own, so a CPU limit lowers the figures. Buffers count as memory.
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: sku, operator: Equal, value: gpu, effect: NoSchedule}
  priorityClassName: ""
  javaOptions: ""
  # For tests on a GPU's memory, by memory.type. See docs/gpu.md.
  #   resourceName      A runner requests all that its node has. With "", it requests none.
  #   runtimeClassName  For a container runtime that brings the driver's library in, if it is not the default one.
  #   libraryFolder     Or else the node's folder with that library. It must not hold the node's C library.
  gpus:
    Cuda: {resourceName: nvidia.com/gpu, runtimeClassName: "", libraryFolder: ""}
    Rocm: {resourceName: amd.com/gpu, runtimeClassName: "", libraryFolder: /opt/rocm/lib}
  # The node's own libibverbs.so.1 and providers, where a vendor's kernel driver needs them. For example:
  #   - /usr/lib/x86_64-linux-gnu/libibverbs.so.1
  #   - /usr/lib/x86_64-linux-gnu/libibverbs/libionic-rdmav34.so
  hostVerbs: []

operator:
  # A node is busy while someone's pod holds a DRA claim, a benchmark's own RDMA resource, or one that
  # matches any of these regular expressions.
  busyResources:
    - .*/gpu.*
    - nvidia\.com/mig-.*
    - .*rdma.*
    - habana\.ai/gaudi
    - vpc\.amazonaws\.com/efa
  # Lets a benchmark ask for nodes.labelVerdict, and gives the operator the right to patch nodes.
  labelNodes: false
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      memory: 512Mi
  javaOptions: -Xmx288m
  # How long it may take to start.
  startupSeconds: 120
  nodeSelector: {}
  tolerations: []

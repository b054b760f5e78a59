image:
  # Required: where `make push` put the images "operator" and "runner".
  registry: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the chart's namespace.
  pullSecrets: []
  # The architectures that the images have, as in the node label kubernetes.io/arch. No pod goes to another kind of node.
  architectures: [amd64, arm64]

# The rails of a benchmark that declares none, written as in spec.rails. If there are none, they are found.
rails: []

# How far a result may lie from the reference of comparable pairs, unless a benchmark says otherwise.
tolerance:
  bandwidth: 10%
  latency: 100%

runner:
  # The device plugin's resource that a runner requests, and by which `spec: {}` chooses its nodes.
  # With "", runners request none, and nodeSelector alone narrows the nodes.
  resourceName: rdma/rdma_shared_device_a
  # With false, a runner has only IPC_LOCK and the devices that its plugin grants. docs/reference/security.md says what is lost.
  privileged: true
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
  # Runners go only to nodes with these labels, whatever a benchmark selects.
  nodeSelector: {}
  # For the runner pods. rdmabench's own keys win.
  podAnnotations: {}
  podLabels: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: sku, operator: Equal, value: gpu, effect: NoSchedule}
  priorityClassName: ""
  javaOptions: ""
  # For tests on a GPU's memory, by memory.type. See docs/tasks/gpu.md.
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
  # More lines of the kernel's log that count as evidence, or with kind Ignore, that do not. For example:
  #   - {kind: Rdma, pattern: "ionic .* fatal"}     # kind: Rdma, Pcie, Iommu, Gpu, Storage or Ignore
  kernelLogPatterns: []

storage:
  # The kinds of target that a storage test may name, by their fields. A runner mounts with privilege.
  allowedTargets: [claim, storageClass]

# A DaemonSet that serves each port's state and counters to Prometheus.
exporter:
  enabled: false
  port: 9479
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: sku, operator: Equal, value: gpu, effect: NoSchedule}
  resources:
    requests:
      cpu: 50m
      memory: 128Mi

operator:
  # With more than one, they elect a leader, and another takes over within about 20 s.
  replicas: 1
  # A node is busy while someone's pod holds a DRA claim, a benchmark's own RDMA resource, or one that
  # matches any of these regular expressions.
  busyResources:
    # GPUs, whole or in slices, and other accelerators.
    - (?i).*gpu.*
    - (nvidia\.com|amd\.com|habana\.ai|cambricon\.com)/.*
    - (?i).*/(vcuda|tpu|npu|dcu|neuron|ascend).*
    # RDMA cards and their virtual functions. Pools are named freely, so add yours if it is not found here.
    - (?i).*(rdma|infiniband|mellanox|mlnx|mlx|sriov|hostdev).*
    - (?i).*[/_.-](ib|roce|hca|rail|efa)(v?[0-9]+)?([_.-].*)?
    - openshift\.io/.*
  # Pods that match any of these label selectors make no node busy. It is for pods that hold their devices for good,
  # such as Slurm's workers. Drain those nodes in Slurm first: its jobs cannot be seen from here. For example:
  #   - matchLabels: {app.kubernetes.io/name: slurmd}
  busyExemptPods: []
  # Lets a benchmark ask for nodes.labelVerdict, and gives the operator the right to patch nodes.
  labelNodes: false
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      # Enough for 1,024 nodes. See docs/reference/scale.md.
      memory: 640Mi
  # Without the optimising compiler it needs less memory, and more CPU time in the largest runs.
  javaOptions: -Xmx288m -XX:TieredStopAtLevel=1
  # How long it may take to start.
  startupSeconds: 120
  nodeSelector: {}
  tolerations: []

# Keeps jobs off nodes that are faulty or unchecked. See docs/tasks/keep-jobs-off.md.
nodeHealth:
  # Keeps the node condition RdmaFaulty, which is True while a node has a proved fault. Either value below implies it.
  condition: false
  # Gives such a node the taint rdmabench.io/faulty:NoSchedule, until it passes again.
  taint: false
  # No more than this share of the RDMA nodes gets that taint. One node always may.
  maxTaintedPercent: 10
  # Gives a node that joins the taint rdmabench.io/unchecked:NoSchedule, and checks it. A pass removes the taint.
  holdNewNodes: false
  # The spec of that check, as in an RdmaBenchmark.
  newNodeCheck: {}
  # How long a new node must have offered its RDMA resource before that check, so that its links are up.
  newNodeDelaySeconds: 120

# Who gets the roles rdmabench-reader and rdmabench-submitter, as in a RoleBinding. For example:
#   - {kind: Group, name: support}
access:
  # They read benchmarks, schedules and reports.
  readers: []
  # They also create, cancel and delete benchmarks and schedules.
  submitters: []

# See docs/tasks/monitoring.md. The labels are those by which your Prometheus or Grafana picks such objects up.
monitoring:
  # This and the rules need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 1m
  rules:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
    # Default: the chart's.
    namespace: ""

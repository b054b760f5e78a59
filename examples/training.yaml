# The traffic of a training job, with no GPUs and no MPI. It fills the spine, so run it when the fabric is free.
# See docs/tasks/loads.md.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: training
spec:
  tests:
    # Reports the bus bandwidth, and names the link that the ring waited for.
    - name: all-reduce
      pattern: {type: AllReduce}
      messageSizes: [1Gi]
    - name: all-to-all
      pattern: {type: AllToAll}
      messageSizes: [1Mi]
      queuePairs: [4]
    # Small messages on a quiet fabric, and then beside the all-to-all.
    - name: write-lat
      measure: Latency
      beside: all-to-all

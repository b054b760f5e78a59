# Every node that has the chart's RDMA resource, each with its two neighbours, on all its rails.
# With no `expect`, a result must reach 85% of its link's ceiling and lie close to those of comparable pairs.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: fabric
spec:
  pattern:
    type: Ring
  tests:
    - name: write-bw
      operation: Write
      messageSizes: [1Mi]
      queuePairs: [4]
      duration: 2s
    - name: read-bw
      operation: Read
      messageSizes: [1Mi]
      queuePairs: [4]
      duration: 2s
    - name: write-lat
      operation: Write
      measure: Latency
      duration: 1s

# The benchmark of docs/walkthrough.md. Emulated nodes share this machine's cores, so it measures one pair at a time,
# for long enough that a node which stands still for a moment does not matter.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: fabric
spec:
  pattern: {type: Ring, maxConcurrentPairs: 1}
  tolerance: {bandwidth: 40%}
  tests:
    - {name: write-bw, messageSizes: [16Ki], duration: 4s}

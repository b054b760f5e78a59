# Accepting a new cluster: every node is there, and every pair, rail and direction meets the contract.
# Put in your own label, count and thresholds. Keep the report as evidence, and for later comparisons:
#   kubectl rdmabench submit -f examples/accept-cluster.yaml -o zip --output-file accepted.zip
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: accept-cluster
spec:
  nodes:
    # With a selector, a node that is not ready or has lost its cards fails the run.
    selector:
      matchLabels: {pool: gpu}
    minCount: 64
    whenBusy: Wait
  tests:
    # Every path through the switches. Its time grows with the count of nodes.
    - name: all-pairs
      operation: Write
      pattern: {type: AllPairs}
      messageSizes: [1Mi]
      queuePairs: [4]
      duration: 1s
      expect:
        - minBandwidth: 90%
    - name: read-bw
      operation: Read
      messageSizes: [1Mi]
      queuePairs: [4]
      expect:
        - minBandwidth: 90%
    # Long enough for a marginal cable to show in the error counters, and in both directions at once.
    - name: both-ways
      operation: Write
      bidirectional: true
      messageSizes: [1Mi]
      queuePairs: [4]
      duration: 30s
    - name: write-sizes
      operation: Write
      sweep: {from: 64, to: 8Mi}
      queuePairs: [4]
      duration: 500ms
    # Flow control: eight senders against one port must still fill it.
    - name: incast
      operation: Write
      pattern: {type: Incast, senders: 8}
      messageSizes: [1Mi]
      queuePairs: [4]
    - name: write-lat
      operation: Write
      measure: Latency
      duration: 1s
      expect:
        - maxP50Latency: 5us

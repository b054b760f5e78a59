# Does the fabric stay sound under a day of full load? All nodes send to each other for 24 hours.
#   kubectl rdmabench submit -f examples/burn-in.yaml
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: burn-in
spec:
  tests:
    # Fills the links, and so heats the cards and the modules.
    - name: load
      pattern: {type: AllToAll}
      messageSizes: [1Mi]
      queuePairs: [4]
      burnIn: 20h
      expect:
        - maxErrors: 10
          maxLoss: 0.0001%
    # Checks every byte, at the rate that the CPUs allow.
    - name: integrity
      pattern: {type: AllToAll}
      messageSizes: [256Ki]
      queuePairs: [2]
      burnIn: 4h
      verifyEveryMessage: true

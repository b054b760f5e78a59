# TCP beside RDMA on the same ports, which need IP addresses. If a port is slow over TCP alone, look at its IP settings.
# A firewall between the ports must let TCP ports 18521 to 18648 through.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: tcp
spec:
  tests:
    - operation: Write
      messageSizes: [1Mi]
      queuePairs: [4]
    - operation: Write
      measure: Latency
    # One core seldom fills a fast link, so this is four connections on four threads.
    - transport: TCP
      messageSizes: [1Mi]
      threads: 4
    - transport: TCP
      measure: Latency

# Is the file share on RDMA, how fast is it, and is the fabric or the storage the limit? See docs/tasks/storage.md.
# The chart must allow the kind of target: --set 'storage.allowedTargets={nfs}'
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: storage
spec:
  storageTests:
    # What each node gets on its own, in the four usual profiles, beside the same over TCP.
    - name: home
      nfs: {server: 192.0.2.7, path: /export}
      compare: {tcp: true}
      expect:
        - {profile: seq-1m-q8, operation: Read, minBandwidth: 2GB/s}
        - {profile: rand-4k-q1, maxP99Latency: 2ms}
    # What the server gives when all nodes read at once.
    - name: home-together
      nfs: {server: 192.0.2.7, path: /export, connections: 8}
      concurrency: AllAtOnce
      operations: [Read]
      size: 8Gi
      duration: 30s
      profiles:
        - {blockSize: 1Mi, depth: 16, jobs: 4}

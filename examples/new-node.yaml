# One new or repaired node, against nodes that are known to be good. Put in your own names.
# The peers' pairs among themselves set the standard, and tell a fault of the new node from one of a peer.
# Named nodes are tested even while they are cordoned, so run this before kubectl uncordon:
#   kubectl rdmabench submit -f examples/new-node.yaml --name gpu-65 && kubectl uncordon gpu-65
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: new-node
spec:
  nodes:
    names: [gpu-65]
    # The run takes four of these, free ones first.
    peers: [gpu-1, gpu-2, gpu-3, gpu-4, gpu-5, gpu-6, gpu-7, gpu-8]
    # If a node that the run needs has a job, wait for the job to end.
    whenBusy: Wait
    # The new node and at least three peers.
    minCount: 4
  pattern:
    type: AllPairs

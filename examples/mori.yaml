# The eight cases of MORI's I/O benchmark in AMD's Cluster Validation Suite: reads and writes, to 128 KiB in batches
# of 256 and to 4 MiB in batches of 128, each on 1 and on 8 queue pairs.
# For NVIDIA, write Cuda; without GPUs, Host. See docs/tasks/gpu.md.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: mori
spec:
  tests:
    - name: read-small
      operation: Read
      measure: Batch
      batchSize: 256
      sweep: {from: 8, to: 128Ki}
      queuePairs: [1, 8]
      duration: 500ms
      memory: {type: Rocm}
    - name: read-large
      operation: Read
      measure: Batch
      batchSize: 128
      sweep: {from: 8, to: 4Mi}
      queuePairs: [1, 8]
      duration: 500ms
      memory: {type: Rocm}
    - name: write-small
      operation: Write
      measure: Batch
      batchSize: 256
      sweep: {from: 8, to: 128Ki}
      queuePairs: [1, 8]
      duration: 500ms
      memory: {type: Rocm}
    - name: write-large
      operation: Write
      measure: Batch
      batchSize: 128
      sweep: {from: 8, to: 4Mi}
      queuePairs: [1, 8]
      duration: 500ms
      memory: {type: Rocm}

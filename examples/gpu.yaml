# GPUDirect: each card moves data between the memory of its nearest GPU and that of its peer's.
# The test on host memory tells a slow path to the GPU from a slow fabric. For AMD, write Rocm. See docs/tasks/gpu.md.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmark
metadata:
  name: gpu
spec:
  tests:
    - name: host-write-bw
      operation: Write
      messageSizes: [1Mi]
      queuePairs: [4]
    - name: gpu-write-bw
      operation: Write
      messageSizes: [1Mi]
      queuePairs: [4]
      memory: {type: Cuda}
    - name: gpu-read-bw
      operation: Read
      messageSizes: [1Mi]
      queuePairs: [4]
      memory: {type: Cuda}
    - name: gpu-write-lat
      # A plain write shows only in memory, and the CPU cannot watch a GPU's.
      operation: WriteWithImmediate
      measure: Latency
      duration: 1s
      memory: {type: Cuda}

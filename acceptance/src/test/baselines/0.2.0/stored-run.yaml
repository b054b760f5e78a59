apiVersion: v1
items:
  - apiVersion: rdmabench.io/v1alpha1
    kind: RdmaBenchmark
    metadata:
      creationTimestamp: '2027-01-02T19:19:40Z'
      generation: 1
      name: baseline
      resourceVersion: '341'
      uid: ac2c082c-f7df-430a-9fca-43962fe9d843
    spec:
      nodes:
        names:
          - gpu-1
          - gpu-2
          - gpu-3
      storageTests:
        - clients:
            - gpu-1
          nfs:
            path: /export
            server: 192.0.2.7
          operations:
            - Read
          profiles:
            - depth: 8
      tests:
        - expect:
            - minBandwidth: 90%
          messageSizes:
            - 1Mi
          name: bw
          queuePairs:
            - 4
        - measure: Latency
          name: lat
          pattern:
            pairs:
              - client: gpu-1
                server: gpu-2
            type: Pairs
    status:
      completionTime: '2027-01-02T19:19:51Z'
      conditions:
        - lastTransitionTime: '2027-01-02T19:19:51Z'
          message: 'gpu-3/mlx5_0 moves data at 50% of comparable ports, in 4 pairs whose other ends do well elsewhere. bw (1 MiB, 4 queue pairs) on gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s, where comparable pairs give 382.7 Gb/s. Measured again: gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-2/mlx5_0 gave 192.5 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 191.2 Gb/s (16 queue pairs, alone). Nothing that was read on the hosts explains it. Check its cable or transceiver, its switch port and its PCIe link. Swap the cable with a good port''s to see which of them the fault follows. (1 more in the findings.)'
          reason: Failed
          status: 'True'
          type: Complete
        - lastTransitionTime: '2027-01-02T19:19:51Z'
          message: 'gpu-3/mlx5_0 moves data at 50% of comparable ports, in 4 pairs whose other ends do well elsewhere. bw (1 MiB, 4 queue pairs) on gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s, where comparable pairs give 382.7 Gb/s. Measured again: gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-2/mlx5_0 gave 192.5 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 191.2 Gb/s (16 queue pairs, alone). Nothing that was read on the hosts explains it. Check its cable or transceiver, its switch port and its PCIe link. Swap the cable with a good port''s to see which of them the fault follows. (1 more in the findings.)'
          reason: Failed
          status: 'False'
          type: Passed
      findings:
        - device: mlx5_0
          hardware:
            card: MT4129
            pciAddress: '0000:18:00.0'
          likelyCauses: []
          message: 'gpu-3/mlx5_0 moves data at 50% of comparable ports, in 4 pairs whose other ends do well elsewhere. bw (1 MiB, 4 queue pairs) on gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s, where comparable pairs give 382.7 Gb/s. Measured again: gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-2/mlx5_0 gave 192.5 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 191.2 Gb/s (16 queue pairs, alone). Nothing that was read on the hosts explains it.'
          node: gpu-3
          port: 1
          rail: rail0
          reason: SlowPort
          remedy: Check its cable or transceiver, its switch port and its PCIe link. Swap the cable with a good port's to see which of them the fault follows.
          severity: Failure
          test: bw
        - likelyCauses: []
          message: 'bw (1 MiB, 4 queue pairs) missed its minBandwidth of 357.7 Gb/s (90% of the ceiling) in 4 of 6 measurements: at worst 191.4 Gb/s on gpu-3/mlx5_0 → gpu-2/mlx5_0, 193.7 Gb/s on gpu-3/mlx5_0 → gpu-1/mlx5_0, 193.7 Gb/s on gpu-1/mlx5_0 → gpu-3/mlx5_0. Nothing that was read on the hosts explains it.'
          reason: BelowExpectation
          remedy: Check the ports that these pairs have in common, and their cables.
          severity: Failure
          test: bw
        - message: nfs (seq-1m-q8 read) reaches 40 Gb/s on gpu-1. Plain RDMA to its server was not measured on that port, so the limit may be the fabric or the storage. The figure may be that of the server's cache, and says nothing of its disks.
          reason: LimitUnknown
          remedy: 'Put the server into the run: as a node, named in serverNode if need be, or with --peer.'
          severity: Info
          test: nfs
      message: 'gpu-3/mlx5_0 moves data at 50% of comparable ports, in 4 pairs whose other ends do well elsewhere. bw (1 MiB, 4 queue pairs) on gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s, where comparable pairs give 382.7 Gb/s. Measured again: gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 192.2 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-2/mlx5_0 gave 192.5 Gb/s (the same pair, alone); gpu-3/mlx5_0 → gpu-1/mlx5_0 gave 191.2 Gb/s (16 queue pairs, alone). Nothing that was read on the hosts explains it. Check its cable or transceiver, its switch port and its PCIe link. Swap the cable with a good port''s to see which of them the fault follows. (1 more in the findings.)'
      nodes:
        - gpu-1
        - gpu-2
        - gpu-3
      phase: Failed
      resultsRef:
        namespace: rdmabench
        selector: rdmabench.io/run=ac2c082c-f7df-430a-9fca-43962fe9d843,rdmabench.io/role=results
      runners:
        - node: gpu-1
          outcomes: 5
          results:
            - bandwidthGbps: 382.746
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 91296
              peer: gpu-2
              queuePairs: 4
              test: bw
            - bandwidthGbps: 193.673
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 46142
              peer: gpu-3
              queuePairs: 4
              test: bw
            - device: mlx5_0
              latencyMicros: 1.87854
              messageSizeBytes: 2
              messages: 532216
              peer: gpu-2
              queuePairs: 1
              test: lat
            - bandwidthGbps: 192.222
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 45830
              peer: gpu-3
              queuePairs: 4
              test: bw
        - node: gpu-2
          outcomes: 2
          results:
            - bandwidthGbps: 382.746
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 91296
              peer: gpu-1
              queuePairs: 4
              test: bw
            - bandwidthGbps: 193.673
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 46142
              peer: gpu-3
              queuePairs: 4
              test: bw
        - node: gpu-3
          outcomes: 5
          results:
            - bandwidthGbps: 191.373
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 45648
              peer: gpu-2
              queuePairs: 4
              test: bw
            - bandwidthGbps: 193.673
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 46142
              peer: gpu-1
              queuePairs: 4
              test: bw
            - bandwidthGbps: 192.236
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 45823
              peer: gpu-1
              queuePairs: 4
              test: bw
            - bandwidthGbps: 192.466
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 45925
              peer: gpu-2
              queuePairs: 4
              test: bw
            - bandwidthGbps: 191.203
              device: mlx5_0
              messageSizeBytes: 1048576
              messages: 45614
              peer: gpu-1
              queuePairs: 16
              test: bw
      startTime: '2027-01-02T19:19:40Z'
      summary:
        bandwidth: 193.7 Gb/s
        latency: 1.879 µs
        nodes: 3
        pattern: Ring,Pairs,Storage
        progress: 100%
        suspects: gpu-3/mlx5_0
      tests:
        - bandwidthGbps:
            max: 382.746
            median: 193.673
            min: 192.466
          measurements: 6
          messageSizeBytes: 1048576
          name: bw
          phase: Failed
          queuePairs: 4
        - latencyMicros:
            max: 1.87854
            median: 1.87854
            min: 1.87854
          measurements: 1
          messageSizeBytes: 2
          name: lat
          phase: Passed
          queuePairs: 1
        - bandwidthGbps:
            max: 40
            median: 40
            min: 40
          latencyMicros:
            max: 100
            median: 100
            min: 100
          measurements: 1
          messageSizeBytes: 1048576
          name: nfs
          phase: Passed
          profiles:
            - bandwidthGbps:
                max: 40
                median: 40
                min: 40
              iops:
                max: 4768.37
                median: 4768.37
                min: 4768.37
              latencyMicros:
                max: 100
                median: 100
                min: 100
              name: seq-1m-q8
              operation: Read
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/82Puw7CIBSGdx+DuTa29GYfwNnEOJnG0IKESKHhYk0a3t3DVocObk6c//Dl52NBSlOGWsQnv89QgqwjigrFYXVVT6VnBcsH8dJZ1N46mAX3hsWwIEOEBDAeB8Acsw5iP8PM+wkY3ORpXVQh2WIlcRBGMRgNeJY2dVMWoQu7ZS2W/6sY/hY7QQejay+oZ8RqBZcXqeezNrGWspcYYsco3+U9vropHH79WXbEaVXjqPoBSyDzrt0BAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:50Z'
      labels:
        rdmabench.io/role: digest
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-digest-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '339'
      uid: fcaadbdf-f6d7-463d-a8aa-26ea4f3a1695
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/61V207bQBB95ytGliqI5Jg4hFv6BPSiSg1ChT5VVbWxJ/Yq9m7Y3cREiNd+QD+xX9KzawKEgmir5iHxnp3LmZkzznVkecFGumU0jN4JWc0NR3FkWFitAJ1XujnTxgFTOmcgxWze3cEx54XMPFBXV7vfekBm3m6YwhtxcOF/PO7YAo/GDZ5LYfJGIMfwOsrwDHx0MUj7h94/k0d5bthaoD18hunBsNdLetFNHNWARXFHYLvNSrVesKVcOEHC0W7vFekJZbqeCSPGFZPnZGOSigY0E9JYakptmbQr2RCrHM6aGq4q4spyA5QTGje0ldJIHsdwu5zznFvnDmlFa/l/fv8RgHQFFGLBlB72kz69H28jdQi5RinQKCTsdg76yX6wS2iElqP5OYlCSDX8uzS0hXrIiroNH5OotOLO66ej9H+LsvsPUR5zSe+4pHsPm7YKk9Apui5VQa7ErBphCTLLfUt9WozFWeKrWYXyLUmXBB3WnHtpnpScTQFaykITtSFnhLIZo49g6m9sI11WhpGTUHnAzk4+MFVSTRM6b8QsZGojwLgkQYXWeXDZtOQ0WcZNKREGOoJxHTwmYl45mugK22A9r0pOuVqeiLlliPXL15uN6xcW6Zjh+/ZqxpkTTgJa34t7eT+vvVpay21ZtVTHKLGRuQtMd3b3b4VEW4ftEoRKWaL2otPqH+Ae1a3MalbODv3ONNpYF8Y3aAM8J/GVamIY76yyvbQPTxmnj41X3v9BId4u7HwbAke72rjSyxSNwCrWWsVBIriXphXEn8z1g5roh0P9KGvpPqup0s2DgaqJXZsozrRl+bKb1t3Lg1BSx39nIEeD3npvEjrz5dGnN6MjL8ggbDagEPqhtFuN8LYvqNIXHJPVofrKc6JaLGnMt+IdG5mFjfHb7bQBrYQu/JUsEOjeGLFuldOm3PTrBppts6xYBgJhQrDz1HJpp3ZtDmdz9yACGu5aXmaOlxoqEOT/SGJSeM3kfh6t4SlAkhNSDHSMe/ANK9rtzphNEt1s/AKMysUCrAYAAA==
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:50Z'
      labels:
        rdmabench.io/role: findings
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-findings-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '336'
      uid: b7ff7d6e-b4e2-4a67-8e2c-867d5e63054a
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/82TTXObMBCG7/0ZOmMGgUDAMTnk0o9Mcuz0IMMaqxYSluS6qcf/vSvqdNpUdNJmptMT0kr77KuX3RM5GrtTRvSkPREPzpOWrI8kISM4Jwa4l1/g6gEPSEszVpe8Ssj+AAe4FdJikJ3DVW9lh4lXQvdH2fvtzXpyyBis6AHj73bzxhymUMXCBizoDk+KOk85qxjLC045Z7RMyPQNjHU6kErqYYa1RcNTxqumzJuiZFWdJ8RvLbitUai9KHnK8yZHfYw2OWUJEZ01zt2Eqpi+EcrBY/BOSPUYQ/1W6AGCslHquKZRfI4dnM+vTv/EwHtljv+1hZeK70+kUxK0DyK1mbUP02FVkOCyVLgNn4xgigP7CeyTi3nkIpbXfXDvnLwUT5fx5SI9lhSlx2Rc6NUiPfbiP6UX5w8LnaiEj7Zi/nMT0h+b8LbMXguP3fXwRoZ//ZxBpmnN67LgvKKsyZuafW8J+veTGIHOg/hLfGkO9cb9fhAnazZSzRW1GMMLHexXdFzta0w0E1jhpUEp5A6QHFR3SAsTCeif9lIojK6V6XYxfg+T35K2TshHs559fs60vzX+2oyTsNCTp56wLM0uNoQlvvwrl49q+MMFAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:50Z'
      labels:
        rdmabench.io/role: grades
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-grades-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '338'
      uid: d4bb46aa-ce2c-4956-b6dc-35ae6ae0f381
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/8VTy27bMBC89zN4Nl2+REm+5QtaBD61MAyKXDoEJErgI2hg6N9LqkqTHtoeAwjiijOamQV27ygmFRKYh4ROiBHWYkIxYWfan8ojyLFjjWgY4+IbOiADyozOw3suPxNauUQcOaFv3Agj6ORmj0535GcDEZ2+o9uSMS1oPdl+cnQpRZjzUij3dbvcK+u8cf5Wf71U+6TcWKFdpxTZmZKma1SrRWMwJ1ZiofmAlVAWD70arOQAnKriNin9tMW/I+dL517D+WWp7RRQb65SFNslQMwTFGWrxggHlL1Lm28wk/pcX9f4pAKYq4Fnp+GqKqjVorRLL0WFl+wBoFbrur72+zsvk5w1tG9xZ1iPhWk0Vh2zmNqeET3YllD74Xn5W15OBdesbbHlkmABkuEBLMMgGs1BCyla9oF5iyT80GOO7hkeIc456G3cLgUIc0wQ/jl7JszLnNM+ZcuovAfzJSc9T1WmqyLZm22Q8zRUNcoO/1md/tj3LeedlPRvq7Nxm7I68k+uHh349G5fSqoACWL6qmK5Jq+fe+KY5qBu8PgrJFnXTz8BuXT+GNgDAAA=
    data:
      operator-version: 0.2.0
      policy.json: '{"startTimeout":300.000000000,"peerTimeout":60.000000000,"resourceName":"rdma/rdma_shared_device_a","rails":[],"tolerance":{"bandwidth":"10%","latency":"100%"},"gpuResources":{"Rocm":"amd.com/gpu","Cuda":"nvidia.com/gpu"},"placement":{"nodeSelector":{},"architectures":["amd64","arm64"],"tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"},{"effect":"NoSchedule","key":"amd.com/gpu","operator":"Exists"},{"effect":"NoSchedule","key":"sku","operator":"Equal","value":"gpu"}]}}'
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:40Z'
      labels:
        rdmabench.io/role: ledger
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-ledger
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '329'
      uid: 2ab7fd01-fdf7-4621-8be3-82cde5853bd0
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/6tWystPSVWyUkovKNU1VtJRKkmtKAFyQzJSFYpK8/JSixQyixWKUhNTKvVi8kDyQNHkxJLUFCWrtMSc4tRarmpkIwwpN8KILCMAN0oCM8kAAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:51Z'
      labels:
        rdmabench.io/role: logs
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-logs-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '340'
      uid: c556295d-0d1d-41c0-9723-2c085301c2c0
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/42OQQuCQBCF7/2MOS+ipW16FKKr1DE6rDrYwrbaOmIl/fcmKyjw0G14H+/NNwBhS5BA3oOAE7atqnCnb5heGUAS+OEqkksB5w47zJR2HIYCGkWEznJxq23FVae0YbQfDx8OAgrUhtkmbzhfxNILpeQX2qbKlr0u6fhGkfTkPBbQ1p0rkCfXlwYLUqRry8tUG3TKFpghY0tPKc+/z4aPulE06T7/tQ6+rV/Z/9pTEqPFA4ygGndBAQAA
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:50Z'
      labels:
        rdmabench.io/role: marks
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-marks-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '337'
      uid: 52c3a7e8-2786-46c3-baeb-3a727ecceb6c
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/+1ZyW7jRhC95zN4Voiu3tu3WbIB48SeSZBDMAhoqUcmhiIVkvLYMfzvedXaBclx7ASwAl9oqjdWV1e9V699m/Wx67OT7OJLNsgmseuKcfxQ/hlf36AjOyGhvXF2kP0xi7N4VpQtGvUgG1ZlrDHvNqubUcT88XT2tcISbVFW+Ml/BH6O4lU55P5JdW1+55Zp02Ie3Q2yLrZXsd1ZQ/6zNdpmVo+SRW2c7+RTUXVxtRW21ljt+WvDph7ht8yFEEEqQ9JZ6Ump9eiz2H5I4zCMu3JtjVPWkiYyg+yiqEdfylF/+d3FtGPDJ7GoYUigXDklJZE33juBz03K1CFyGaQ3xgZy3gusMSmuuUPm1mmSSmspyAfMKOseDimqD0tDRU745M350vPZyW/a5dYPtMeqA7wrN3//CE/AleWnMsLyvp1F3m/fl/U4mdlMY1v0ZQOTsl/bso/prItu1rJbXy93hda+Lepu7t7s/Rs0wJY6Dhdz35Yt3vlIZvP1TsuqKtmncCkmX7axYMthd3/9Nk6x5AlJzwfW9e9KPh50deW4LqpvYPBN+l3WVVkvAw7LXJSj9B2sX1SrA+0uizaO3sdhLK9i8smqa9hMplVc2HjWVFW2cMfN0hmTOGn4a7dZfzPlPX8Pg7K7eQDBHXyU/WxhghYBAT/qhtNkDocp4u9dvIqwRtwtg/8NTqnkjyYXD6czBM8wJUXwuQ1eeJy684gKnPqXop38Mp2HzDIwrRNqIy4RKio4clppSV47YTCv6+HR9TaK69PF9B/qb6tyfImvIY5hU9XUaO3PilkXT8th22BFRTkiHHEsvSDEsMNBcP9oOWB+Zk3fV1ttl7GYvqqqZlj0cbQ+lzaOcYSxXbVpCloJ5F49mxQ/phzGsGL4+edyEuHX5ZLWkfC5txjZXLA7i7XbkL9YMr1fzFe9hUvYiySI+KPpwBHWSng+sM+xrWP1rhkjHT7erWDkntMIuVEGOSy0RCI6v99Z2uYqGOSu0g4p74/KV8rLTVc5L/a46u6r2+eG9vQotDf3oT3iXG5kFeUhAH+DMMIpJIHZD/YILkCr0sJoG0KQ7h6wV4BuRURAfCU9D12APdJNEMKHJDkA/hrsNWZYYhoB4aiHY33QjO86Pa3hp3AvWP+8sD7kEhxuhdIGMWbDfqw3QZttrJdCB1JGG2dAFOSeiPUS1YD3iC5LHJrpc0cEYERhC+t9eBzW+1xZaYBiAcmMdD+A9ZQDCeAuw0dA3h6Xr7zZQnuj6f+M9n6N9vPMiNeAODhybuPnkgdlr3DODHVT3sar/qeaV+VVNoWAl2qHGsD4KNQ4ZhiyDwiBQKgNlEZ+Kat51EFqkKjhgPIG1V+gJBlWOsCiRUByOBeM3pABQQAEpPKoFIN4ODUkFaAVqwAr+Z3MCzM8L2bA+aBY0EJagDyz/l4RIJzbJobgNaSkF8LaIMOTNYDOUf8gHlFNg2mSBD0irIP/tgpbsa+wfRAvQJcbK6wh1vzhAC8g1yyyUVrrCflojo0Ygt/0Fl8vHAczPO7Wh8S/Rw1Bmp07IrLKK0ZzqTgO9jODVqj5jdRBSqPoPtUg012SDlooGdSKGXxAfjroUsgHI61aMYPKyWkvQEwSZaVxD2QGSATDpBAUk4JKT2NfqOF5UUPA4YLyDWpUKTWn+V7R4M3OBZEx0KdQkBJyNSQx+yRyMITYcBZhB9kqEO7HRQ6o3bfwDq55LDsY0k4KhxWdYisOeIsg4g0KQeE8yjt9VN4ywmyRg7f7NNYjyYHss9MN89vDv2WH06aN5+ud7NIEr9Fh8zzjU9tMdp3AbefbLNk3u4P65nzLV3c75GM5lLbJR5LWTmupBcr7/eTjmCOgYLUxfn5bfM//J6SQ3jkyKvC6G+zD/BK0VwjtpD8W9EM5AwzqRQd56YN+GP0QNJUf4OnVYP2OJ/ak03PxQJ9Jry6NcOu+NBGKfDWdB6LlRd48Mw5jyclXmj5Yjld16OKLxDaHCacgiQQCkpTX+okUhlKHgtNkEalWk/jX9Q1ZSHbJ+PafoLIVWwKHyLvH/pcDclFC5QTnfbqVPiAHUWYG8D2MZb1wZO6CiHWb/rLS7CWxvwDWvY0p2B4AAA==
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:43Z'
      labels:
        rdmabench.io/role: results
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-results-6a267ff59149-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '326'
      uid: 957b083a-6821-499f-b62d-29e17a21163d
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/+1Y227bRhB972fwWV3sfXf8lkvbFHBa10nRhyIoKGkjL0KRKkk5dg3/e89QF8uubKR2AthBDEMi9zI7e2bmzIwuij51fXFQjD8Wo2Keuq6cpTf5n/T8HBPFgZI2uuBHxd/LtExHZW4xaEfFpMqpxr6Lom6mCftni+X3CiLaMld45S+J12k6zROen1dn7i8eWTQt9qnLUdGl9jS1N2To/yejbZb1FI94SqubvC+rLm2vAm1JafJ82qSpp3jXQkpJ2jilg9dRGXO1+ii1b4Z1uKTz2gsyygajddRYNS7r6cc87U9+Gi861nueyro4MFGLYL212gQVglUOAvMwIYUDfEqZaIAitJyXZzzuhLFRWx+jlSawernuAUdZvdmoKQWWj89/2+BeHPxJ2BZG5CF0RBZnDs/hHXAAkPl9TtC7b5eJb9v3uZ4NWjaL1JZ9bqBR8Ueb+zRYuuyWLYP6fHMpjPZtWXcrcIvjFxiALnWarPe+zC2e2SDLlbzXuaoyIwpAsfmkTSVrDr37s5dpAZEHSkc2V9cfZjYOpro8q8vqByh8Prznusr1xt0gZpynwzmQX1Zbc3YnZZumx2mS8mkaMNlOTZr5okprHY+aqirWcJxvwJinecOnXRT9+YLv/AoKFZcr9wEcbMl+uVbBSjbHtJssBnXYSeF9h+k0QRt5uXH9F7BS5kMHiCeLJVxnMoQEReEpyug8hag1e8PHsp3/vlh5zMYtlbEy7LilFNoQ/Mcaq1W0QTps7HpAenWP8uz1ev/P9Y9Vnp3gOLgxlKqaGqP9Ubns0us8aRtINErAweHhOkrl4cewBM9PNwtWRmv6vro2dpLKxbOqaiZln6ZXhmnTDDZM7XbMKrJGggzq5bz8ZQhhLCsnH97meQKwG5E+KBlF9FjZjBnP8go3hC9EDs/jldQLQMIwKqmGqB4sDr82MrLFPqS2TtVhM0M8vLvcssgd5iDhjPMeTKad8yHuB8t6YcgFGY0Nwfj4pLACA+1CFaLcA9XldxePjezNvcje30H2Fn6ud6JKCaLoHEkng0EQuL1cr+FcQXhEpLOeiHS4lewVGeEhSimkBYO8ENZkrwjhJhHVQWkVPA1HMdvD8tjhFVzQIt+Y+Glkb4MgO7JR2OHTO/6U38j+kZE9CY3E76WxDj7maT/ZO7LuOtdraUkZZ11AheBVeCDX6yBMjPAur9g1h+OeEIEpRde4PtL9uD4K47UDixGCWXHBtZfrlQATAC7HJlDRPy2sorvG9s6qu9m+Kvu9dK+vE716dFV9uIPoHYpy5W8wPRI4Ci92AWbg/VQPGvZWKEuIVmdMxCEAKNWT841ZLooPmZcWr8rq/TGr8rbNi2LD86BiApFrp7X2Tg+lgpM8EUN0JoDqLWmKdrRJGSByhLvxzgVjDXINdhBxJwI9Y4zkNKELUKtxTBgBI4MYlFNWWlSEfptLhEVtaEipaCTnlAelg8PVxR9DMgAhfg3pIIoAQpFeKumiln5/OgA/q//kA1QVgasUz7WKfmjtH1H1GkIVInUIJM3nprgBqS/Cb0HKXXqLFO5b90sZFTpsYMvA7gfKkSBHqORQI6L7Up89b345oJQ2dhcpVKT7oPpq6n66SgermEhnYDcgudJxTdrPYGVmuQVf41n/a81SWcpOk+BAnjd/EZLgU0PeW+atfYlDk0Ihb8HWaDEs5+BbWwSNeAY1ggr4z6hN6ojEnQBaAPzjPLNldcMEQNYGG4g86U9uEZC+0BZoz5/oEIII8VuH8LhSAgkXwC6gIJQlxt7WIUR3IyM4lBOoUnUkdJXGPLRD4H7SS80ODJ4g1C5Pquq1XGftFL3u/r8GcUq0KKGijd7f0k5x8pAIdWulMU6qp/V7EFqaa/2UctbvzQz/AqhJ5t//FwAA
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:41Z'
      labels:
        rdmabench.io/role: results
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-results-922164d73779-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '316'
      uid: 0eab8e1e-3664-4da5-a6d1-74e8cc5d9839
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/+1Wy27jNhTd9zO0dgm+H951ZvoCkiKdtOiiGBS0xLGJkSWVkpK4hv+9h7LlJIU7aKebCdCNLV3yPnjuuYfaF0Poh2JZrO6LRbENfe/X4Tb+EV7tsFAsGZVWGb0ofh/DGG58TDDKRVHWMTTw2xdNWwX4r7vxS44Qyccar/mP4rUKd7HM69v6Qf2WLV2b4McOi6IP6S6kv8Rg/y5GasemKpYcT+F4kve+7sP5KKjWMe50zla2TYV3TiiljgvFuNHcMiEed9+EdDvtwyGV5po4waQRnFuOXSvfVPexGjbfrro+170NvimWwnJipJaSC8OMkUwhYJwWKFGAjzFhBVBksPuHbFdESMultlZSYXJ5sRkAh69v5zIpwfbV7scZ92L5q4ObWTiNoAsnkXN6Nu+AA4CM72NA3UMaQz7tMMRmPVXZdiH5IbaoqPglxSFMnfb9mDKor+ZDwTok3/RHcIu3r2FALU0oT75vYsJzbsh4jHcd6zpmRAEonDcp+Fw56h4e3oQOIZeM29yufriKuTlY6uO68fXXKHg3vcemjs1MN4RZxWrKg/i+Prez3/gUqrehDPEuTJicl8p229XhVONNW9fFCY7dDMY2bNucbV8Muy6f+TsUVByO9AEcuZPDeCpB0tyOqi+7qZxMUrDvKtwFVEMPM/Vfo0sxJ50gLrsR1CmnkXCWaGepVdoZy3lmw71P25+7I2NmWjIhqXlCS0q4cOCPFJIzKw1VcOwHQPp4Dv9wffL/vvmmjusN0oHGKKpuG1iHGz/24TqWqUVEwQgIDoZzS5kGj9GJvF7NG45Na4ehfmbbBN99Vddt6YdQPTYmhTV6GNLZJpmTgkIMmnHrf5hGGNt8+eGnuA0Adg6pDaOWWI2d7Srj6R9xw/gi5PS8OkbdA5IMI6OM5aRTx8FrQW3u2IeQmlBftWvMw7vDWUU+0g5HlFBaQ8m4UtrYy2BJTYRThlohjRHaviisoEBPoTKWXoDq8MX+cxN78UliLz4i9hI850+mihHnrFKOKmoEhkBd1HoOchmiMZFKauccN38r9swJohGKMVwLAveCOYk9cxg3iqk2jDOj3ZQqqz06Dw/NQEGJ+0bYfyb20hAnF9ISOf1qlX/p/2L/mYm9IxwXv6ZCKnBMu8tir5xUz7WeU+mYUFIZfCFoZv6j1nNDhLVgl2aZmlO6FyRgjLlnWm/dp2m9JUJzBRVzGGaWP7guaj0jUALApXILmNUvCyurnqm9kuyi2v8JmY6VbtsLAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:42Z'
      labels:
        rdmabench.io/role: results
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-results-e87b8f5a6680-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '282'
      uid: 8e3aa9eb-0ba7-4933-a192-b1f487cbf4fa
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/8VUS2/TQBC+8zP2bILXjh1nb1QVqKJUJaWnqoo23rGzqr1r9lEaRfnvzNimRSAOXKgPlub9zbczc2R76wMTR2asAiZYO8S3OUvYYF3wTNwdmYJHXZOp756KbTrbmOAJ80EGsryvg34EtHTaPFzKAzhUXphGG30mjUKDkkFu0PnjbsCsyzRdpAnrQzw7BBgV65KiFRMZ52WVsFarqbw2Cp6YQPdwGOD3vI+yi6RsoEqFkGlViTpLc7Ers1wUmWzY6T5hUikH3lOlOxQH6YIO2ppPcCBVWRR5gfpaOkVU9EhFh0k/f13ybI1VdhYtF2pUbdPpq/IKLY12/XfpCEJWLfL1gqdpRv06JMT9JK22jtjxtgmTcyM7DwnTKA3P0lBrqj6DxVgqI3gliC0MN7GXV+MrpdRD2I/8/NU9OKkNjA21upUoGt+A89fgbqC2SJ/IM3qGThpihpcnZGrXwb9EnJI/EaxeHUH56giK/4sAh1fbvo9YXyswON0HrK1NAOfiQIt8ZLWNBte2XGKkrSUOeEHYcet6PXn02IFsYd5Jnq7y1ZJXGQZ8ixDhWmpH+hwt2aw7h4HmMM9WtLQ2BjwJRmnTbkCqERx2E2yvaxSCizjmfo8roDZQA67IF0oymyYw5oGgDPuD1wjyZr4wl6i/Hdhz04jJD0C8sqvzDZsou/lFM3LSIncB1Idoalp3ahJrROMQ3MTx3f0peXm843wNGc9WC3y/BX+5didadqP9HrEjk1iH87Hj2vaEqMD7sY/mwY+X0QHS47H2rZnJdaqX7+i3nQjYTnd1Kyn36c0PL0pyG4kFAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:41Z'
      labels:
        rdmabench.io/role: state
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-state-6a267ff59149
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '328'
      uid: 3c1011e6-d243-4228-af52-0633afceb8c9
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/8VUS2/TQBC+8zP2bILXjh1nb1QVqKJUJaGnqoo23omzqr1r9hEaRfnvzNimRSAOXGgOVub9zbczc2J76wMTJ2asAiZY08e3nCWsty54Ju5PTMFB12Tq2qdik042JnjCfJCBLO/roA+Allabx2t5BIfKK7PTRl9Io9CgZJArdP647THrPE1nacK6EC+OAQbFsqRoxUTGeYr/G63G8tooeGIC3cOxh9/zHmQbSbmDKhVCplUl6izNxbbMclFkC87ODwmTSjnwnirdo9hLF3TQ1nyCI6nKosgL1NfSKaKiQypaTPr565xnS6yytWi5UoNqk46/Kq/QstOu+y4dQciqWb6c8TTNqF+HhLifpNXWETve7sLovJOth4RplPpnqa81VZ/AYiyVEbwSxBaGm9jJm+GVUuoh7Ad+/uoenNQGhoYa3UgUjd+B87fg1lBbpE/kGT1DKw0xw8szMrVt4V8izsmfCBavjqB8dQTF/0WAw6tt10WsrxUYnO4j1tYmgHOxp0U+sdpGg2tbzjHS1hIHvCDsuHWdHj067EA2MO0kTxf5Ys6rDAO+RYhwK7UjfY6WbNJdQk9zmGeLskqYjQFPglHaNCuQagCH3QTb6RqF4CKOud/jCqgV1IAr8oWSTKYRjHkkKP3+6DWCXE8X5hr1dz17bhox+R6IV3ZzuWIjZetfNAMnDXIXQH2IpqZ1pyaxRjQOwY0c3z+ck5fHO03XkPFsMcP3m/GXa3emZTfa7xE7Mol1eDZ0XNuOEBV4P/bRPPrhMjpAejzWvjMTuU518h19NiMBm/GubiTlPr/5AV12HymJBQAA
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:41Z'
      labels:
        rdmabench.io/role: state
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-state-922164d73779
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '335'
      uid: 9bef04f6-e4f2-4840-8838-5a9864c1fd1a
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/8VUS2/TQBC+8zP2bIIfsePsjaoCVZSqJPRUVdFmd+Ksau+afYRGUf47M7ZpEYgDF+qDpZ3nN988TmxvfWD8xIxVwDhr+vg2ZwnrrQue8fsTU3DQklRd+1Ru0knHeJYwH0QgzXsZ9AFQ02rzeC2O4FB4ZXba6AthFCqUCGKFxh+3PUadp+ksTVgX4sUxwCBYVuStGM+zrFgkrNFqTK+NgifG0Twce/g97kG0kYQ7qFPORVrXXOZpwbdVXvAyX6bs/JAwoZQD7ynTPT574YIO2ppPcCRRVZZFiXIpnCIqOqSixaCfv86zfIlZthY1V2oQbdLxq4saNTvtuu/CEYS8nhXLWZamRJ9ySIj7SZq0jtjxdhdG451oPSRM46t/fvVSU/YJLPpSGp7VnNhCdxM7cTN0KaUawn7g56/mwQltYCio0Y3Ap/E7cP4W3BqkRfp4kVMbWmGImaw6I1PbFv7F45z8iWDx6giqV0dQ/l8EOLzadl3E/FqBwek+Ym5tAjgXe1rkE5M2Glzbao6eVgoc8JKw49Z1erTosALRwLSTWbooFvOsztHhW4QIt0I7kheoySfZJfQ0h0W+qOqE2RjwJBilTbMCoQZwWE2wnZb4CC7imPs9roBagQRckS8UZFKNYMwjQen3R68R5Hq6MNcov+vZc9GIyfdAvLKbyxUbKVv/Ihk4aZC7AOpDNJLWnYrEHNE4BDdyfP9wTl6ad5quIcvyxQz7N8tert2Zlt1ov0fsyCR1YShY2o4AISFyH82jHw6jA2THY+o7M3HrVCfe0W8z1r8Zz+pGUOjzmx/A7xeciAUAAA==
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:41Z'
      labels:
        rdmabench.io/role: state
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-state-e87b8f5a6680
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '284'
      uid: c20ac502-c141-4dfe-b1af-1966e4004772
  - apiVersion: v1
    binaryData:
      data.jsonl.gz: H4sIAAAAAAAA/2VRsXLbMAzd+xU+zLIqylIka2uWXoakuaRbrwNFQg5riaRJqonj878XkJNc7srp4QEPDwBPkI4eoYMbBxkkjImwHSIF1mlO7Py8FhSO8oiB4gc9SS6VYYdUfIK9sZr4u4tITiwS2zIv8jJvuq/44l1IlIrmFa+PZAGdKJpNU4m2rM4Z+OAGMyK3elNHPKzFtD60pHIeg0zGWbZGqYmSSmGkLvCIhxltMnIkth+d2j9+9qjaurnKQKNPT9C1GfxxPSfIU42GhPFb+mEVOYoMBrObA+tO0F8a1MX7o9lROatZnFPUS6ufjU5P33tPXFUwadyCm6s23zSibstiI8qa75bQquOtUcHFT/d6cLPVP4PxNPtkaL3t0sbXBc++4Akl8UJcEtstdGXxjinYvFXJF56BMC/m53sMipbjBRaK7uuGxRiDxZERUckpN17+uuLvDNLG5aM+fhj/Go3LeeAmrUxcTVLjavY5cFMqpW1+/c4gUPn1/ycbgpvupdoj1w1yjHg+f/kHLdOggW8CAAA=
    kind: ConfigMap
    metadata:
      creationTimestamp: '2027-01-02T19:19:50Z'
      labels:
        rdmabench.io/role: storage
        rdmabench.io/run: ac2c082c-f7df-430a-9fca-43962fe9d843
      name: rdmabench-ac2c082c-f7df-430a-9fca-43962fe9d843-storage-922164d73779-0
      namespace: rdmabench
      ownerReferences:
        - apiVersion: rdmabench.io/v1alpha1
          controller: true
          kind: RdmaBenchmark
          name: baseline
          uid: ac2c082c-f7df-430a-9fca-43962fe9d843
      resourceVersion: '332'
      uid: 1ffaca3e-674a-40bb-8490-46a500d43208
kind: List
metadata:
  resourceVersion: ''

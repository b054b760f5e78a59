apiVersion: v2
name: rdmabench
description: Says how fast an RDMA fabric is, and which part is slow
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"

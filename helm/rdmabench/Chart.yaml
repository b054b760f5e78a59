apiVersion: v2
name: rdmabench
description: Says how fast an RDMA fabric is, which part is slow, and why
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"

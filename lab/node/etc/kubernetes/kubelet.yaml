apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
tlsCertFile: /etc/kubernetes/kubelet.crt
tlsPrivateKeyFile: /etc/kubernetes/kubelet.key
# Only the API server holds a certificate with which to call the kubelet.
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: false}
  x509: {clientCAFile: /etc/kubernetes/authority.crt}
authorization: {mode: AlwaysAllow}
makeIPTablesUtilChains: false
# An image that is collected could never be pulled again.
imageGCHighThresholdPercent: 100
runtimeRequestTimeout: 5m
# Gathering the statistics for eviction is most of what an idle kubelet does, and dear under emulation.
evictionHard: {memory.available: "0%"}
localStorageCapacityIsolation: false

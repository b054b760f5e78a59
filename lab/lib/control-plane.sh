# shellcheck shell=bash
# etcd and the Kubernetes control plane. They run natively, in the lab's network.

lab_kubectl() { in_lab "$KUBERNETES_BIN/kubectl" "$@"; }

start_control_plane() {
  issue_kubeconfig admin system:masters >"$LAB_STATE/kubeconfig"
  start_process etcd "$KUBERNETES_BIN/etcd" --data-dir "$LAB_STATE/etcd" --unsafe-no-fsync \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
  start_api_server
  wait_for "the API server" 120 lab_kubectl get --raw /readyz --request-timeout 5s

  local client=(--kubeconfig "$LAB_STATE/kubeconfig" --leader-elect=false --secure-port 0)
  start_process scheduler "$KUBERNETES_BIN/kube-scheduler" "${client[@]}"
  # An emulated node that polls for completions can miss a heartbeat or two.
  start_process controller-manager "$KUBERNETES_BIN/kube-controller-manager" "${client[@]}" \
    --node-monitor-grace-period 2m --root-ca-file "$LAB_KEYS/authority.crt" \
    --service-account-private-key-file "$LAB_KEYS/service-accounts.key" \
    --flex-volume-plugin-dir "$LAB_STATE/volume-plugins"
}

start_api_server() {
  issue_certificate api-server "IP:$API_ADDRESS,IP:$HOST_ADDRESS,DNS:kubernetes.default.svc"
  start_process api-server "$KUBERNETES_BIN/kube-apiserver" --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$HOST_ADDRESS" --secure-port 443 --service-cluster-ip-range "$SERVICE_SUBNET" \
    --tls-cert-file "$LAB_KEYS/api-server.crt" --tls-private-key-file "$LAB_KEYS/api-server.key" \
    --token-auth-file "$LAB_KEYS/tokens.csv" --authorization-mode Node,RBAC \
    --enable-admission-plugins NodeRestriction --allow-privileged \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$LAB_KEYS/service-accounts.pub" \
    --service-account-signing-key-file "$LAB_KEYS/service-accounts.key" \
    --kubelet-preferred-address-types InternalIP --kubelet-certificate-authority "$LAB_KEYS/authority.crt" \
    --kubelet-client-certificate "$LAB_KEYS/api-server.crt" --kubelet-client-key "$LAB_KEYS/api-server.key"
}

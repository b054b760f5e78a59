# shellcheck shell=bash
# Makes the AOT caches, which hold the classes of a start already loaded and linked. Most of those classes talk to
# Kubernetes, so the operator and a runner rehearse one benchmark against a real API server, on loopback.

REHEARSAL_SECONDS=180
rehearsal_pids=()

# train_aot_caches SCRATCH CLI_LIB OPERATOR_LIB: leaves rdmabench.aot and operator.aot in those two folders.
train_aot_caches() {
  local scratch=$1 cli_lib=$2 operator_lib=$3 http_port operator_pid runner_pid
  local runner=("@$cli_lib/jvm.options" -cp "$cli_lib/rdmabench.jar" io.rdmabench.cli.training.AotTraining)
  local operator=("@$operator_lib/jvm.options" -jar "$operator_lib/operator/quarkus-run.jar")
  mkdir "$scratch"
  start_rehearsal_cluster "$scratch"

  http_port=$(free_port)
  record "$scratch" operator "RDMABENCH_SETTINGS=$(first_variable deployment/rdmabench-operator)" \
    QUARKUS_HTTP_HOST=127.0.0.1 "QUARKUS_HTTP_PORT=$http_port" -- "${operator[@]}"
  operator_pid=$!
  await_rehearsal "$scratch" first_variable pods
  record "$scratch" runner "RDMABENCH_RUNNER=$(first_variable pods)" RDMABENCH_TOKEN=rehearsal RDMABENCH_POD_IP=127.0.0.1 \
    -- "${runner[@]}"
  runner_pid=$!
  await_rehearsal "$scratch" rehearsal_kubectl wait --for=condition=Complete rdmabenchmark/rehearsal --timeout 5s
  await_rehearsal "$scratch" rehearsal_kubectl --server "http://127.0.0.1:$http_port" get --raw /q/health/ready

  # A JVM writes what it has recorded as it ends.
  kill "$operator_pid" "$runner_pid"
  wait "$operator_pid" "$runner_pid" || true
  stop_rehearsal
  create_aot_cache "$scratch/operator" "$operator_lib/operator.aot" "${operator[@]}" &
  create_aot_cache "$scratch/runner" "$cli_lib/rdmabench.aot" "${runner[@]}"
  wait $!
}

stop_rehearsal() {
  kill -KILL "${rehearsal_pids[@]}" 2>/dev/null || true
  wait "${rehearsal_pids[@]}" 2>/dev/null || true
  rehearsal_pids=()
}

start_rehearsal_cluster() {
  local scratch=$1 port token
  use_kubernetes
  port=$(free_port)
  token=$(openssl rand -hex 16)
  REHEARSAL_KUBECONFIG=$scratch/kubeconfig
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -subj /CN=rehearsal \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$scratch/key" -out "$scratch/certificate" 2>/dev/null
  (umask 077 && echo "$token,admin,admin,system:masters" >"$scratch/tokens" && cat >"$REHEARSAL_KUBECONFIG") <<YAML
current-context: only
contexts: [{name: only, context: {cluster: only, user: only}}]
clusters: [{name: only, cluster: {server: "https://127.0.0.1:$port", certificate-authority: "$scratch/certificate"}}]
users: [{name: only, user: {token: "$token"}}]
YAML
  in_rehearsal "$scratch" etcd "$KUBERNETES_BIN/etcd" --unsafe-no-fsync --listen-peer-urls unix://peers:0 \
    --listen-client-urls unix://clients:0 --advertise-client-urls unix://clients:0
  in_rehearsal "$scratch" api-server "$KUBERNETES_BIN/kube-apiserver" --etcd-servers unix://clients:0 \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --endpoint-reconciler-type none \
    --tls-cert-file certificate --tls-private-key-file key --token-auth-file tokens --authorization-mode RBAC --allow-privileged \
    --service-account-issuer rehearsal --service-account-key-file certificate --service-account-signing-key-file key
  await_rehearsal "$scratch" rehearsal_kubectl get namespace default
  HELM_CACHE_HOME=$scratch helm install rdmabench "$CHART" --kubeconfig "$REHEARSAL_KUBECONFIG" --kube-context only \
    --kube-apiserver "https://127.0.0.1:$port" --namespace default --set image.registry=registry.invalid,runner.resourceName= >/dev/null
  # No such device exists, so nothing is sent even where the builder has RDMA.
  rehearsal_kubectl create --filename - >/dev/null <<YAML
---
{apiVersion: v1, kind: Node, metadata: {name: rehearsal}, status: {conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: rdmabench.io/v1alpha1, kind: RdmaBenchmark, metadata: {name: rehearsal},
 spec: {pattern: {type: Loopback}, rails: [{match: {device: no-such-device}}]}}
YAML
}

# in_rehearsal SCRATCH NAME COMMAND...: in the background, with none of the builder's settings.
in_rehearsal() {
  env --ignore-environment --chdir "$1" LANG=C.UTF-8 "KUBECONFIG=$REHEARSAL_KUBECONFIG" "${@:3}" >"$1/$2.log" 2>&1 &
  rehearsal_pids+=($!)
}

# record SCRATCH NAME VARIABLE=VALUE... -- JAVA_ARGUMENT...
record() {
  local scratch=$1 name=$2 variables=()
  shift 2
  until [[ $1 == -- ]]; do variables+=("$1") && shift; done
  in_rehearsal "$scratch" "$name" "${variables[@]}" "$DIST/lib/jvm/bin/java" -Djdk.net.hosts.file=/dev/null \
    -XX:AOTMode=record "-XX:AOTConfiguration=$scratch/$name.config" "${@:2}"
}

# create_aot_cache RECORDING CACHE JAVA_ARGUMENT...
create_aot_cache() {
  env --ignore-environment "$DIST/lib/jvm/bin/java" -XX:AOTMode=create "-XX:AOTConfiguration=$1.config" \
    "-XX:AOTCache=$2" "${@:3}" >>"$1.log" 2>&1 || fail "$(basename "$2") could not be made:"$'\n'"$(tail -n 20 "$1.log")"
  chmod 644 "$2"
}

await_rehearsal() {
  local scratch=$1 deadline=$((SECONDS + REHEARSAL_SECONDS)) pid
  shift
  until "$@" >/dev/null 2>&1; do
    for pid in "${rehearsal_pids[@]}"; do
      if ((SECONDS > deadline)) || [[ ! -e /proc/$pid ]]; then
        tail -n 15 "$scratch"/*.log >&2
        fail "The rehearsal for the AOT caches stopped short of: $*"
      fi
    done
    sleep 0.5
  done
}

rehearsal_kubectl() {
  KUBERC=off "$KUBERNETES_BIN/kubectl" --kubeconfig "$REHEARSAL_KUBECONFIG" --cache-dir "$REHEARSAL_KUBECONFIG.cache" "$@"
}

# The value of the first environment variable of a deployment or of the only pod. It fails if there is none.
first_variable() { rehearsal_kubectl get "$1" --output 'jsonpath={..containers[0].env[0].value}' | grep .; }

# One that nothing listens on, below the range that the kernel hands out.
free_port() {
  local port
  until port=$((20000 + RANDOM % 10000)) && ! grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6}; do :; done
  echo "$port"
}

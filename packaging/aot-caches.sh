# shellcheck shell=bash
# Makes the AOT caches, which hold the classes of a start already loaded and linked.
# The training runs call an API server on port 0, where nothing can listen. That loads the Kubernetes client all the same.

# train_aot_caches SCRATCH CLI_LIB OPERATOR_LIB: leaves rdmabench.aot and operator.aot in those two folders.
train_aot_caches() {
  local scratch=$1 cli_lib=$2 operator_lib=$3 settings operator_pid
  mkdir "$scratch"
  settings=$(helm template "$CHART" --set image.registry=registry.invalid --show-only templates/operator.yaml |
    sed -n '/name: RDMABENCH_SETTINGS/{n;s/^ *value: //p}' | jq --raw-output .)
  RDMABENCH_SETTINGS=$settings train "$scratch/operator" "$operator_lib/operator.aot" "@$operator_lib/jvm.options" \
    -Dquarkus.http.host=127.0.0.1 -Dquarkus.http.port=0 -Dquarkus.operator-sdk.cache-sync-timeout=2s \
    -jar "$operator_lib/operator/quarkus-run.jar" &
  operator_pid=$!
  train "$scratch/cli" "$cli_lib/rdmabench.aot" "@$cli_lib/jvm.options" -cp "$cli_lib/rdmabench.jar" io.rdmabench.cli.training.AotTraining
  wait "$operator_pid"
}

# train RECORDING CACHE JAVA_ARGUMENT...: runs with none of the builder's settings.
train() {
  local java=(env --ignore-environment LANG=C.UTF-8 "RDMABENCH_SETTINGS=${RDMABENCH_SETTINGS:-}" "$DIST/lib/jvm/bin/java" "-XX:AOTConfiguration=$1.config")
  timeout --signal KILL 120 "${java[@]}" -XX:AOTMode=record -Djdk.net.hosts.file=/dev/null -Dkubernetes.master=https://127.0.0.1:0 \
    -Dkubernetes.auth.tryKubeConfig=false -Dkubernetes.auth.tryServiceAccount=false -Dkubernetes.request.retry.backoffLimit=0 \
    "${@:3}" >"$1.log" 2>&1 &
  # The operator runs until it is stopped. A JVM writes its recording as it ends.
  while [[ -e /proc/$! ]] && ! grep --quiet --no-messages 'Installed features' "$1.log"; do sleep 0.5; done
  kill $! 2>/dev/null || true
  wait $! || true
  # A training run that got as far as it should has had its connection refused.
  grep --quiet ConnectException "$1.log" &&
    "${java[@]}" -XX:AOTMode=create "-XX:AOTCache=$2" "${@:3}" >>"$1.log" 2>&1 && chmod 644 "$2" && return
  fail "$(basename "$2") could not be made:"$'\n'"$(tail -n 20 "$1.log")"
}

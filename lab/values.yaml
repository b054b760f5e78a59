# The chart's values in the lab, where a JVM starts some 40 times more slowly than on a real node.
image:
  registry: rdmabench
  pullPolicy: Never

operator:
  javaOptions: >-
    -XX:TieredStopAtLevel=1 -Xmx256m
    -Dkubernetes.request.timeout=120000 -Dkubernetes.connection.timeout=120000
    -Dquarkus.vertx.max-event-loop-execute-time=10M
  startupSeconds: 600

runner:
  resourceName: rdmabench.io/rxe
  javaOptions: >-
    -XX:TieredStopAtLevel=1 -Dkubernetes.request.timeout=120000 -Dkubernetes.connection.timeout=120000
    -Drdmabench.ackTimeoutExponent=17
  startTimeout: 10m
  peerTimeout: 60s

# Emulated nodes share this machine's cores, so like results lie far apart: a healthy pair may get a quarter of the median.
tolerance:
  bandwidth: 92%
  latency: 10000%

storage:
  allowedTargets: [claim, storageClass, nfs, smb, nvme, iser]

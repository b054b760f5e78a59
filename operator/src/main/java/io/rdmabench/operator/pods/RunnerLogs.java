package io.rdmabench.operator.pods;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.rdmabench.analysis.pod.RunnerTemplate;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Stores the tail of each runner's log, which would otherwise be lost with its pod. */
final class RunnerLogs {
  private static final Logger LOG = Logger.getLogger(RunnerLogs.class);
  private static final int MAX_RUNNERS = 128;
  private static final int MAX_LINES = 200;
  private static final int MAX_CHARACTERS = 16 * 1024;

  /** Only a guard against huge lines: the kubelet cuts off the end, which matters most. */
  private static final int MAX_BYTES_READ = 256 * 1024;

  // A node may be down, and the verdict waits for the logs.
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration TOTAL_TIMEOUT = Duration.ofSeconds(20);

  private final RunObjects objects;
  private final InstantSource clock;
  private final Map<String, RunnerLog> ofDeletedPods = new HashMap<>();

  RunnerLogs(RunObjects objects, InstantSource clock) {
    this.objects = objects;
    this.clock = clock;
  }

  /** Keeps the log of a pod that must be deleted before the verdict. */
  void readBeforeDeletion(Pod pod) {
    ofDeletedPods.computeIfAbsent(RunnerPods.nodeOf(pod), _ -> read(pod));
  }

  /** Takes the nodes of the worst findings first. A failure to store is only logged. */
  void store(List<Pod> pods, List<Finding> worstFirst) {
    var byNode = new TreeMap<String, Pod>();
    pods.stream()
        .filter(not(RunnerPods::isCleanUp))
        .forEach(pod -> byNode.putIfAbsent(RunnerPods.nodeOf(pod), pod));
    Stream<String> named =
        worstFirst.stream()
            .flatMap(finding -> Stream.of(finding.node(), finding.peer()))
            .filter(Objects::nonNull);
    List<String> nodes =
        Stream.concat(named, byNode.keySet().stream())
            .distinct()
            .filter(node -> byNode.containsKey(node) || ofDeletedPods.containsKey(node))
            .limit(MAX_RUNNERS)
            .toList();
    Instant deadline = clock.instant().plus(TOTAL_TIMEOUT);
    try {
      objects.storeAll(Role.LOGS, ApiCalls.mapEach(nodes, node -> logOf(node, byNode, deadline)));
    } catch (KubernetesClientException e) {
      LOG.warnf("The logs of %s could not be kept: %s", objects.run().benchmark(), e.getMessage());
    }
  }

  private RunnerLog logOf(String node, Map<String, Pod> pods, Instant deadline) {
    if (ofDeletedPods.containsKey(node)) {
      return ofDeletedPods.get(node);
    }
    return clock.instant().isAfter(deadline)
        ? unread(node, "the other nodes took too long to answer")
        : read(requireNonNull(pods.get(node)));
  }

  private RunnerLog read(Pod pod) {
    String node = RunnerPods.nodeOf(pod);
    RequestConfig oneShortTry =
        new RequestConfigBuilder(objects.client().getConfiguration().getRequestConfig())
            .withRequestTimeout((int) REQUEST_TIMEOUT.toMillis())
            .withRequestRetryBackoffLimit(0)
            .build();
    KubernetesClient client = objects.client().newClient(oneShortTry).adapt(KubernetesClient.class);
    try {
      String log =
          requireNonNullElse(
              client
                  .pods()
                  .inNamespace(pod.getMetadata().getNamespace())
                  .withName(pod.getMetadata().getName())
                  .inContainer(RunnerTemplate.CONTAINER)
                  .limitBytes(MAX_BYTES_READ)
                  .tailingLines(MAX_LINES + 1)
                  .getLog(),
              "");
      boolean hasMoreLines = log.lines().count() > MAX_LINES;
      int start = Math.max(hasMoreLines ? log.indexOf('\n') + 1 : 0, log.length() - MAX_CHARACTERS);
      return new RunnerLog(node, log.substring(start), start > 0);
    } catch (KubernetesClientException e) {
      return unread(
          node, e.getStatus() != null ? e.getStatus().getMessage() : "the node did not answer");
    }
  }

  private static RunnerLog unread(String node, String cause) {
    return new RunnerLog(node, "rdmabench could not read this log: " + cause + "\n", true);
  }
}

package io.rdmabench.operator.pods;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Keeps the end of the runners' logs, which would otherwise go with their pods. */
public final class RunnerLogs {
  private static final int MAX_RUNNERS = 128;
  private static final int MAX_LINES = 200;
  private static final int MAX_CHARACTERS = 16 * 1024;

  /**
   * The kubelet cuts from the end, where the last words are. So this is only for lines of absurd
   * length.
   */
  private static final int MAX_BYTES_READ = 256 * 1024;

  /** The node may be down, and the verdict waits for this. */
  private static final Duration TIMEOUT_FOR_ONE = Duration.ofSeconds(5);

  private static final Duration TIMEOUT_FOR_ALL = Duration.ofSeconds(20);

  private final KubernetesClient client;

  private RunnerLogs(KubernetesClient shared) {
    client =
        shared
            .newClient(
                new RequestConfigBuilder(shared.getConfiguration().getRequestConfig())
                    .withRequestTimeout((int) TIMEOUT_FOR_ONE.toMillis())
                    .withRequestRetryBackoffLimit(0)
                    .build())
            .adapt(KubernetesClient.class);
  }

  static RunnerLog of(KubernetesClient client, Pod pod) {
    return new RunnerLogs(client).read(pod);
  }

  /** The nodes of the gravest findings come first. The early logs have been read already. */
  public static void keep(
      RunObjects objects,
      InstantSource clock,
      List<Pod> pods,
      Map<String, RunnerLog> early,
      List<Finding> worstFirst) {
    Map<String, Pod> byNode =
        pods.stream()
            .filter(pod -> !RunnerPods.isCleanUp(pod))
            .collect(toMap(RunnerPods::nodeOf, pod -> pod, (first, _) -> first, TreeMap::new));
    List<String> chosen =
        Stream.concat(
                worstFirst.stream()
                    .flatMap(
                        finding ->
                            Stream.concat(
                                Stream.ofNullable(finding.node()),
                                Stream.ofNullable(finding.peer()))),
                byNode.keySet().stream())
            .distinct()
            .filter(node -> byNode.containsKey(node) || early.containsKey(node))
            .limit(MAX_RUNNERS)
            .toList();
    var reader = new RunnerLogs(objects.client());
    Instant deadline = clock.instant().plus(TIMEOUT_FOR_ALL);
    objects.storeAll(
        Role.LOGS,
        ApiCalls.mapEach(
            chosen,
            node ->
                requireNonNullElseGet(
                    early.get(node),
                    () ->
                        clock.instant().isAfter(deadline)
                            ? unread(node, "the other nodes took too long to answer")
                            : reader.read(requireNonNull(byNode.get(node))))));
  }

  private RunnerLog read(Pod pod) {
    String node = RunnerPods.nodeOf(pod);
    try {
      String log =
          requireNonNullElse(
              client
                  .pods()
                  .inNamespace(pod.getMetadata().getNamespace())
                  .withName(pod.getMetadata().getName())
                  .inContainer(RunnerPods.CONTAINER)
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

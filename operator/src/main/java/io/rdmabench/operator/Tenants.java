package io.rdmabench.operator;

import static java.util.Comparator.naturalOrder;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.rdmabench.crds.run.RunRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Other people's pods that hold GPUs or RDMA. It watches all pods of the cluster, and keeps only a
 * few fields of each.
 */
final class Tenants {
  private static final String BY_NODE = "node";
  private static final long PAGE_SIZE = 250;

  private final String ownNamespace;
  private final List<Pattern> busyResources;
  private final SharedIndexInformer<Pod> pods;

  Tenants(KubernetesClient client, Installation installation) {
    ownNamespace = installation.namespace();
    busyResources = installation.busyResources().stream().map(Pattern::compile).toList();
    pods =
        client
            .pods()
            .inAnyNamespace()
            .withoutField("status.phase", "Succeeded")
            .withoutField("status.phase", "Failed")
            .withLimit(PAGE_SIZE)
            .runnableInformer(0)
            .itemStore(
                new BasicItemStore<>(Cache::metaNamespaceKeyFunc) {
                  @Override
                  public Pod put(String key, Pod pod) {
                    return super.put(key, essenceOf(pod));
                  }
                })
            .addIndexers(
                Map.of(
                    BY_NODE,
                    pod ->
                        holdsDevices(pod) && pod.getSpec().getNodeName() != null
                            ? List.of(pod.getSpec().getNodeName())
                            : List.of()))
            .exceptionHandler((_, _) -> true);
    var _ = pods.start();
  }

  /** Until they are, every node would seem free. */
  boolean areListed() {
    return pods.hasSynced();
  }

  /**
   * A pod that makes this node busy, as namespace/name. A benchmark's own RDMA resources count too.
   */
  Optional<String> on(String node, Set<String> rdmaResources) {
    return pods.getIndexer().byIndex(BY_NODE, node).stream()
        .filter(
            pod ->
                !(ownNamespace.equals(pod.getMetadata().getNamespace())
                    && pod.getMetadata().getLabels().containsKey(RunRef.RUN_LABEL)))
        .filter(
            pod ->
                !pod.getSpec().getResourceClaims().isEmpty()
                    || devicesOf(pod)
                        .anyMatch(
                            name ->
                                rdmaResources.contains(name)
                                    || busyResources.stream()
                                        .anyMatch(busy -> busy.matcher(name).matches())))
        .map(Cache::metaNamespaceKeyFunc)
        .min(naturalOrder());
  }

  private static boolean holdsDevices(Pod pod) {
    return !pod.getSpec().getResourceClaims().isEmpty() || devicesOf(pod).findAny().isPresent();
  }

  /** An extended resource always has a limit, and a slash in its name. */
  private static Stream<String> devicesOf(Pod pod) {
    return Stream.concat(
            pod.getSpec().getContainers().stream(), pod.getSpec().getInitContainers().stream())
        .flatMap(container -> Stream.ofNullable(container.getResources()))
        .flatMap(resources -> resources.getLimits().entrySet().stream())
        .filter(
            limit ->
                limit.getKey().contains("/") && limit.getValue().getNumericalAmount().signum() > 0)
        .map(Map.Entry::getKey);
  }

  private static Pod essenceOf(Pod pod) {
    ObjectMeta metadata = pod.getMetadata();
    var essence =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace(metadata.getNamespace())
            .withName(metadata.getName())
            .withResourceVersion(metadata.getResourceVersion())
            .withLabels(
                metadata.getLabels().containsKey(RunRef.RUN_LABEL)
                    ? Map.of(RunRef.RUN_LABEL, "")
                    : Map.<String, String>of())
            .endMetadata()
            .withNewSpec()
            .withNodeName(pod.getSpec().getNodeName())
            .withResourceClaims(pod.getSpec().getResourceClaims());
    devicesOf(pod)
        .forEach(
            name ->
                essence
                    .addNewContainer()
                    .withNewResources()
                    .addToLimits(name, new Quantity("1"))
                    .endResources()
                    .endContainer());
    return essence.endSpec().build();
  }
}

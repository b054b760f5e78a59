package io.rdmabench.operator.nodes;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.rdmabench.analysis.select.LabelSelectors;
import io.rdmabench.analysis.select.NodeInfos;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.TrimmingStore;
import jakarta.inject.Singleton;
import java.util.HashMap;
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
@Singleton
public final class DevicePodIndex {
  private static final String BY_NODE = "node";
  private static final String EXEMPT_LABEL = "exempt";
  private static final long PAGE_SIZE = 250;

  private final String ownNamespace;
  private final List<Pattern> busyResources;
  private final List<LabelSelector> exemptPods;
  private final SharedIndexInformer<Pod> pods;

  public DevicePodIndex(KubernetesClient client, OperatorConfig installation) {
    ownNamespace = installation.namespace();
    busyResources = installation.busyResources().stream().map(Pattern::compile).toList();
    exemptPods = installation.busyExemptPods();
    pods =
        client
            .pods()
            .inAnyNamespace()
            .withoutField("status.phase", "Succeeded")
            .withoutField("status.phase", "Failed")
            .withLimit(PAGE_SIZE)
            .runnableInformer(0)
            .itemStore(new TrimmingStore<>(this::essenceOf))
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
  public boolean hasSynced() {
    return pods.hasSynced();
  }

  /**
   * A pod that makes this node busy, as namespace/name. A benchmark's own RDMA resources count too.
   */
  public Optional<String> busyPodOn(String node, Set<String> rdmaResources) {
    return others(node)
        .filter(pod -> !pod.getMetadata().getLabels().containsKey(EXEMPT_LABEL))
        .filter(
            pod ->
                !pod.getSpec().getResourceClaims().isEmpty()
                    || devicesOf(pod).keySet().stream()
                        .anyMatch(
                            name ->
                                rdmaResources.contains(name)
                                    || busyResources.stream()
                                        .anyMatch(busy -> busy.matcher(name).matches())))
        .map(Cache::metaNamespaceKeyFunc)
        .min(naturalOrder());
  }

  /** The units of each extended resource that other people's pods hold, exempt ones included. */
  Map<String, Long> heldUnits(String node) {
    return others(node)
        .flatMap(pod -> devicesOf(pod).entrySet().stream())
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
  }

  private Stream<Pod> others(String node) {
    return pods.getIndexer().byIndex(BY_NODE, node).stream()
        .filter(
            pod ->
                !(ownNamespace.equals(pod.getMetadata().getNamespace())
                    && pod.getMetadata().getLabels().containsKey(RunRef.RUN_LABEL)));
  }

  private static boolean holdsDevices(Pod pod) {
    return !pod.getSpec().getResourceClaims().isEmpty() || !devicesOf(pod).isEmpty();
  }

  /**
   * As the scheduler counts them: an init container gives its units back, and a sidecar does not.
   */
  static Map<String, Long> devicesOf(Pod pod) {
    var lasting = new HashMap<String, Long>();
    var peak = new HashMap<String, Long>();
    for (Container init : pod.getSpec().getInitContainers()) {
      limitsOf(init)
          .forEach(
              (name, units) -> {
                if ("Always".equals(init.getRestartPolicy())) {
                  lasting.merge(name, units, Long::sum);
                } else {
                  peak.merge(name, units + lasting.getOrDefault(name, 0L), Math::max);
                }
              });
    }
    for (Container container : pod.getSpec().getContainers()) {
      limitsOf(container).forEach((name, units) -> lasting.merge(name, units, Long::sum));
    }
    lasting.forEach((name, units) -> peak.merge(name, units, Math::max));
    peak.values().removeIf(units -> units == 0);
    return peak;
  }

  /** An extended resource always has a limit. */
  private static Map<String, Long> limitsOf(Container container) {
    return container.getResources() == null
        ? Map.of()
        : NodeInfos.extendedResources(container.getResources().getLimits());
  }

  private Pod essenceOf(Pod pod) {
    ObjectMeta metadata = pod.getMetadata();
    var marks = new HashMap<String, String>();
    if (metadata.getLabels().containsKey(RunRef.RUN_LABEL)) {
      marks.put(RunRef.RUN_LABEL, "");
    }
    if (exemptPods.stream()
        .anyMatch(exempt -> LabelSelectors.matches(exempt, metadata.getLabels()))) {
      marks.put(EXEMPT_LABEL, "");
    }
    var essence =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace(metadata.getNamespace())
            .withName(metadata.getName())
            .withResourceVersion(metadata.getResourceVersion())
            .withLabels(marks)
            .endMetadata()
            .withNewSpec()
            .withNodeName(pod.getSpec().getNodeName())
            .withResourceClaims(pod.getSpec().getResourceClaims());
    devicesOf(pod)
        .forEach(
            (name, units) ->
                essence
                    .addNewContainer()
                    .withNewResources()
                    .addToLimits(name, new Quantity(units.toString()))
                    .endResources()
                    .endContainer());
    return essence.endSpec().build();
  }
}

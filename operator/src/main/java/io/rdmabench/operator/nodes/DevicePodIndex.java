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
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.TrimmingStore;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Indexes, by node, the pods that hold GPUs or RDMA devices and are not our runners. It watches all
 * pods of the cluster, and keeps only a few fields of each.
 */
@Singleton
public final class DevicePodIndex {
  private static final String BY_NODE = "node";
  private static final String RUNNER_LABEL = "runner";
  private static final String EXEMPT_LABEL = "exempt";
  private static final long PAGE_SIZE = 250;

  private final String ownNamespace;
  private final List<Pattern> busyResources;
  private final List<LabelSelector> exemptPods;
  private final SharedIndexInformer<Pod> pods;

  public DevicePodIndex(KubernetesClient client, OperatorConfig config) {
    ownNamespace = config.namespace();
    busyResources = config.busyResources().stream().map(Pattern::compile).toList();
    exemptPods = config.busyExemptPods();
    pods =
        client
            .pods()
            .inAnyNamespace()
            .withoutField("status.phase", "Succeeded")
            .withoutField("status.phase", "Failed")
            .withLimit(PAGE_SIZE)
            .runnableInformer(0)
            .itemStore(new TrimmingStore<>(this::trim))
            .addIndexers(Map.of(BY_NODE, DevicePodIndex::nodeIfHoldsDevices))
            .exceptionHandler((_, _) -> true);
    var _ = pods.start();
  }

  /** Whether the pods have been listed. Until then, every node would seem free. */
  public boolean hasSynced() {
    return pods.hasSynced();
  }

  /**
   * A pod that makes this node busy, as namespace/name. Holding one of the benchmark's RDMA
   * resources counts too.
   */
  public Optional<String> busyPodOn(String node, Set<String> rdmaResources) {
    Predicate<String> makesBusy =
        name ->
            rdmaResources.contains(name)
                || busyResources.stream().anyMatch(busy -> busy.matcher(name).matches());
    return others(node)
        .filter(pod -> !pod.getMetadata().getLabels().containsKey(EXEMPT_LABEL))
        .filter(pod -> hasClaims(pod) || devicesOf(pod).keySet().stream().anyMatch(makesBusy))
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
        .filter(pod -> !pod.getMetadata().getLabels().containsKey(RUNNER_LABEL));
  }

  private static List<String> nodeIfHoldsDevices(Pod pod) {
    String node = pod.getSpec().getNodeName();
    return node != null && (hasClaims(pod) || !devicesOf(pod).isEmpty())
        ? List.of(node)
        : List.of();
  }

  private static boolean hasClaims(Pod pod) {
    return !pod.getSpec().getResourceClaims().isEmpty();
  }

  /**
   * A pod's units of each extended resource, counted as the scheduler does: an init container gives
   * its units back, and a sidecar does not.
   */
  static Map<String, Long> devicesOf(Pod pod) {
    var lasting = new HashMap<String, Long>();
    var peak = new HashMap<String, Long>();
    for (Container init : pod.getSpec().getInitContainers()) {
      for (Map.Entry<String, Long> limit : limitsOf(init).entrySet()) {
        String name = limit.getKey();
        if ("Always".equals(init.getRestartPolicy())) {
          lasting.merge(name, limit.getValue(), Long::sum);
        } else {
          peak.merge(name, limit.getValue() + lasting.getOrDefault(name, 0L), Math::max);
        }
      }
    }
    for (Container container : pod.getSpec().getContainers()) {
      limitsOf(container).forEach((name, units) -> lasting.merge(name, units, Long::sum));
    }
    lasting.forEach((name, units) -> peak.merge(name, units, Math::max));
    peak.values().removeIf(units -> units == 0);
    return peak;
  }

  /** Reads the limits and not the requests, since an extended resource always has a limit. */
  private static Map<String, Long> limitsOf(Container container) {
    return container.getResources() == null
        ? Map.of()
        : NodeInfo.extendedResources(container.getResources().getLimits());
  }

  /** Keeps only what the index needs. The labels are replaced by the two of this class. */
  private Pod trim(Pod pod) {
    ObjectMeta metadata = pod.getMetadata();
    var labels = new HashMap<String, String>();
    if (ownNamespace.equals(metadata.getNamespace())
        && metadata.getLabels().containsKey(RunRef.RUN_LABEL)) {
      labels.put(RUNNER_LABEL, "");
    }
    if (exemptPods.stream()
        .anyMatch(exempt -> LabelSelectors.matches(exempt, metadata.getLabels()))) {
      labels.put(EXEMPT_LABEL, "");
    }
    var trimmed =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace(metadata.getNamespace())
            .withName(metadata.getName())
            .withResourceVersion(metadata.getResourceVersion())
            .withLabels(labels)
            .endMetadata()
            .withNewSpec()
            .withNodeName(pod.getSpec().getNodeName())
            .withResourceClaims(pod.getSpec().getResourceClaims());
    devicesOf(pod)
        .forEach(
            (name, units) ->
                trimmed
                    .addNewContainer()
                    .withNewResources()
                    .addToLimits(name, new Quantity(units.toString()))
                    .endResources()
                    .endContainer());
    return trimmed.endSpec().build();
  }
}

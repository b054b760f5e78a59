package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.rate.RateLimited;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.Mappers;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.kube.TrimmingStore;
import io.rdmabench.operator.queue.RunQueue;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Connects the SDK's events to runs. It is not generation-aware, since it must see the runners'
 * writes to the status. It is rate-limited, since each runner causes several events and each
 * reconciliation looks at every runner, which would cost the square of the node count.
 */
@ControllerConfiguration(name = "rdmabench", generationAwareEventProcessing = false)
@GradualRetry(maxAttempts = -1, initialInterval = 500, maxInterval = 10_000)
@RateLimited(maxReconciliations = 2, within = 500, unit = TimeUnit.MILLISECONDS)
public final class BenchmarkReconciler implements Reconciler<RdmaBenchmark> {
  private final String namespace;
  private final BenchmarkCache benchmarks;
  private final RunQueue queue;
  private final BenchmarkRuns runs;
  private final ReconcileCounter counter;

  BenchmarkReconciler(
      OperatorConfig config,
      BenchmarkCache benchmarks,
      RunQueue queue,
      BenchmarkRuns runs,
      ReconcileCounter counter) {
    namespace = config.namespace();
    this.benchmarks = benchmarks;
    this.queue = queue;
    this.runs = runs;
    this.counter = counter;
  }

  @Override
  public List<EventSource<?, RdmaBenchmark>> prepareEventSources(
      EventSourceContext<RdmaBenchmark> context) {
    var pods = watch(Pod.class, Role.RUNNER, context);
    benchmarks.readFrom(context);
    queue.readPodsFrom(pods::list);
    return List.of(pods, watch(ConfigMap.class, Role.STATE, context));
  }

  @Override
  public UpdateControl<RdmaBenchmark> reconcile(
      RdmaBenchmark benchmark, Context<RdmaBenchmark> context) {
    Stream<Pod> pods = context.getSecondaryResourcesAsStream(Pod.class);
    Stream<ConfigMap> states = context.getSecondaryResourcesAsStream(ConfigMap.class);
    return counter
        .count(RdmaBenchmark.KIND, () -> runs.reconcile(benchmark, pods, states))
        .map(UpdateControl.<RdmaBenchmark>noUpdate()::rescheduleAfter)
        .orElseGet(UpdateControl::noUpdate);
  }

  private <T extends HasMetadata> InformerEventSource<T, RdmaBenchmark> watch(
      Class<T> type, Role role, EventSourceContext<RdmaBenchmark> context) {
    return new InformerEventSource<>(
        InformerEventSourceConfiguration.from(type, RdmaBenchmark.class)
            .withNamespaces(namespace)
            .withLabelSelector(RunRef.ROLE_LABEL + "=" + role.label())
            .withItemStore(new TrimmingStore<T>(BenchmarkReconciler::withoutManagedFields))
            .withSecondaryToPrimaryMapper(
                Mappers.fromOwnerReferences(RdmaBenchmark.class, /* clusterScoped= */ true))
            .build(),
        context);
  }

  /** The managed fields are most of a pod's size in memory, and nothing here reads them. */
  private static <T extends HasMetadata> T withoutManagedFields(T object) {
    object.getMetadata().setManagedFields(List.of());
    return object;
  }
}

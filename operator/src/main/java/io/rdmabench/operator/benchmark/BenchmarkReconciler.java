package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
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
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.config.OperatorConfig;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Connects the SDK's events to runs. It is not generation-aware, since it must see the runners'
 * writes to the status. Each runner sends several events and each pass looks at every runner, so
 * without a limit on the rate of passes their cost would be the square of the node count.
 */
@ControllerConfiguration(name = "rdmabench", generationAwareEventProcessing = false)
@GradualRetry(maxAttempts = -1, initialInterval = 500, maxInterval = 10_000)
@RateLimited(maxReconciliations = 2, within = 500, unit = TimeUnit.MILLISECONDS)
public final class BenchmarkReconciler implements Reconciler<RdmaBenchmark> {
  private final Cluster cluster;
  private final BenchmarkRuns runs;

  BenchmarkReconciler(Cluster cluster) {
    this.cluster = cluster;
    runs = new BenchmarkRuns(cluster);
  }

  @Override
  public List<EventSource<?, RdmaBenchmark>> prepareEventSources(
      EventSourceContext<RdmaBenchmark> context) {
    var pods = watch(Pod.class, Role.RUNNER, cluster.installation(), context);
    cluster.benchmarks().readFrom(context);
    cluster.queue().readPodsFrom(pods::list);
    return List.of(pods, watch(ConfigMap.class, Role.STATE, cluster.installation(), context));
  }

  @Override
  public UpdateControl<RdmaBenchmark> reconcile(
      RdmaBenchmark benchmark, Context<RdmaBenchmark> context) {
    return cluster
        .passes()
        .count(
            RdmaBenchmark.KIND,
            () ->
                runs.reconcile(
                    benchmark,
                    context.getSecondaryResourcesAsStream(Pod.class),
                    context.getSecondaryResourcesAsStream(ConfigMap.class)))
        .map(UpdateControl.<RdmaBenchmark>noUpdate()::rescheduleAfter)
        .orElseGet(UpdateControl::noUpdate);
  }

  private static <T extends HasMetadata> InformerEventSource<T, RdmaBenchmark> watch(
      Class<T> type,
      Role role,
      OperatorConfig installation,
      EventSourceContext<RdmaBenchmark> context) {
    return new InformerEventSource<>(
        InformerEventSourceConfiguration.from(type, RdmaBenchmark.class)
            .withNamespaces(installation.namespace())
            .withLabelSelector(RunRef.ROLE_LABEL + "=" + role.label())
            .withItemStore(withoutManagedFields())
            .withSecondaryToPrimaryMapper(
                Mappers.fromOwnerReferences(RdmaBenchmark.class, /* clusterScoped= */ true))
            .build(),
        context);
  }

  /** They are most of a pod's size in memory, and nothing here reads them. */
  private static <T extends HasMetadata> ItemStore<T> withoutManagedFields() {
    return new BasicItemStore<T>(Cache::metaNamespaceKeyFunc) {
      @Override
      public T put(String key, T object) {
        object.getMetadata().setManagedFields(List.of());
        return super.put(key, object);
      }
    };
  }
}

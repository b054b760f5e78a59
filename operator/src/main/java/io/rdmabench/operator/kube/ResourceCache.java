package io.rdmabench.operator.kube;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.source.informer.ManagedInformerEventSource;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All resources of one kind in the SDK's cache, and not only the one being reconciled. */
public class ResourceCache<T extends HasMetadata> {
  private volatile Informer<T> source = new Informer<>(Stream::of, () -> false);

  private record Informer<T>(Supplier<Stream<T>> all, BooleanSupplier isCurrent) {}

  public final void readFrom(EventSourceContext<T> context) {
    var cache = (ManagedInformerEventSource<T, ?, ?>) context.getPrimaryCache();
    readFrom(
        () -> cache.isRunning() ? cache.list() : Stream.of(),
        () ->
            cache.isRunning()
                && cache.informerHealthIndicators().values().stream()
                    .allMatch(informer -> informer.hasSynced() && informer.isWatching()));
  }

  public final void readFrom(Supplier<Stream<T>> all, BooleanSupplier isCurrent) {
    source = new Informer<>(all, isCurrent);
  }

  public final Set<String> uids() {
    return all().map(resource -> resource.getMetadata().getUid()).collect(toSet());
  }

  public final Stream<T> all() {
    return source.all().get();
  }

  /** Whether the list is complete and watched. Only then is a missing resource really gone. */
  public final boolean isCurrent() {
    return source.isCurrent().getAsBoolean();
  }
}

package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Many objects at a time, in ways that spare the operator's memory and the API server. */
final class Pages {
  private static final long PAGE_SIZE = 50;
  private static final int CALLS_AT_ONCE = 8;

  private Pages() {}

  /** Lists lazily, so that only one page is ever held. */
  static <T extends HasMetadata> Stream<T> list(
      Function<ListOptions, KubernetesResourceList<T>> lister) {
    Function<@Nullable String, KubernetesResourceList<T>> page =
        token ->
            lister.apply(new ListOptionsBuilder().withLimit(PAGE_SIZE).withContinue(token).build());
    return Stream.iterate(
            Optional.of(page.apply(null)),
            Optional::isPresent,
            last ->
                last.map(list -> list.getMetadata().getContinue())
                    .filter(token -> !token.isEmpty())
                    .map(page))
        .flatMap(list -> list.orElseThrow().getItems().stream());
  }

  /** Makes one call for each item, a few at once. */
  static <T> void callEach(Collection<T> items, Consumer<T> call) {
    var _ =
        items.stream()
            .gather(
                Gatherers.mapConcurrent(
                    CALLS_AT_ONCE,
                    item -> {
                      call.accept(item);
                      return item;
                    }))
            .toList();
  }
}

package io.rdmabench.model.store;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists many objects a page at a time, to spare memory and the API server. */
public final class Paged {
  private static final long PAGE_SIZE = 50;

  private Paged() {}

  /** Lists lazily, so that only one page is ever held. */
  public static <T extends HasMetadata> Stream<T> list(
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
}

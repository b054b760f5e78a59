package io.rdmabench.operator.kube;

import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;

/** Many objects at a time, in ways that spare the operator's memory and the API server. */
public final class ApiCalls {
  private static final int CALLS_AT_ONCE = 8;

  private ApiCalls() {}

  /** Makes one call for each item, a few at once. */
  public static <T, R> List<R> mapEach(Collection<T> items, Function<T, R> call) {
    return items.stream().gather(Gatherers.mapConcurrent(CALLS_AT_ONCE, call)).toList();
  }

  public static <T> void callEach(Collection<T> items, Consumer<T> call) {
    var _ =
        mapEach(
            items,
            item -> {
              call.accept(item);
              return item;
            });
  }
}

package io.rdmabench.report.view;

import io.rdmabench.crds.status.TestSummary.Spread;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up a figure over many pairs or clients. */
public final class Spreads {
  private Spreads() {}

  /** Of the items that have the figure, if any has. */
  public static <T> Optional<Spread> of(Stream<T> items, Function<T, @Nullable Double> figure) {
    return Spread.of(
        items.flatMap(item -> Stream.ofNullable(figure.apply(item))).mapToDouble(value -> value));
  }
}

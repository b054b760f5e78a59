package io.rdmabench.analysis.schedule;

import io.rdmabench.crds.units.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** A schedule such as {@code @every 6h}. */
record FixedInterval(long seconds, Instant start) implements Recurrence {
  static final String PREFIX = "@every ";

  static FixedInterval parse(String text, Instant start) {
    long seconds = Times.parse(text.substring(PREFIX.length())).toSeconds();
    if (seconds < 1) {
      throw new IllegalArgumentException(
          "\"%s\" is too often. Use an interval of 1s or more.".formatted(text));
    }
    return new FixedInterval(seconds, start.truncatedTo(ChronoUnit.SECONDS));
  }

  @Override
  public Optional<Instant> next(Instant after) {
    long passed = Math.max(0, after.getEpochSecond() - start.getEpochSecond()) / seconds;
    return Optional.of(start.plusSeconds((passed + 1) * seconds));
  }
}

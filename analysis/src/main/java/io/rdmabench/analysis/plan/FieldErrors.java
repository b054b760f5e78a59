package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects what is wrong with a spec, so that the user hears of all of it at once. */
final class FieldErrors {
  private final Set<String> found;
  private final String path;

  FieldErrors() {
    this(new LinkedHashSet<>(), "spec");
  }

  private FieldErrors(Set<String> found, String path) {
    this.found = found;
    this.path = path;
  }

  /** The same collection, for what lies under a field. */
  FieldErrors in(String field) {
    return new FieldErrors(found, path + "." + field);
  }

  FieldErrors in(String list, int index) {
    return in(list + "[" + index + "]");
  }

  void add(String message) {
    found.add(path + ": " + message);
  }

  void addIf(boolean wrong, String message) {
    if (wrong) {
      add(message);
    }
  }

  /** Reads a quantity. One that is absent or mistaken gives nothing. */
  <T> Optional<T> parse(@Nullable IntOrString quantity, Function<String, T> parser) {
    try {
      return Optional.ofNullable(quantity)
          .map(given -> String.valueOf(given.getValue()))
          .map(parser);
    } catch (IllegalArgumentException e) {
      add(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  Optional<Duration> parseTime(@Nullable IntOrString quantity, Duration least, Duration most) {
    Optional<Duration> time = parse(quantity, Times::parse);
    if (time.isPresent() && (time.get().compareTo(least) < 0 || time.get().compareTo(most) > 0)) {
      add(
          "%s is out of range. Use %s to %s."
              .formatted(
                  requireNonNull(quantity).getValue(), Times.format(least), Times.format(most)));
    }
    return time;
  }

  int count() {
    return found.size();
  }

  void throwIfAny() {
    if (!found.isEmpty()) {
      throw new InvalidInputException(List.copyOf(found));
    }
  }
}

package io.rdmabench.analysis.plan;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.FieldError;
import io.rdmabench.model.input.InvalidInputException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the errors in a spec, so that the user sees all of them at once. */
public final class FieldErrors {
  private final Set<FieldError> found;
  private final String path;

  public FieldErrors() {
    this(new LinkedHashSet<>(), "spec");
  }

  private FieldErrors(Set<FieldError> found, String path) {
    this.found = found;
    this.path = path;
  }

  /** Returns a view of the same collection that adds errors for this field. */
  public FieldErrors in(String field) {
    return new FieldErrors(found, path + "." + field);
  }

  public FieldErrors in(String list, int index) {
    return in(list + "[" + index + "]");
  }

  public void add(String message) {
    found.add(new FieldError(path, message));
  }

  public void addIf(boolean invalid, String message) {
    if (invalid) {
      add(message);
    }
  }

  /**
   * Parses a quantity. The result is empty if it is absent, or if it is invalid, which adds an
   * error.
   */
  <T> Optional<T> parse(@Nullable IntOrString quantity, Function<String, T> parser) {
    return parse(quantity == null ? null : String.valueOf(quantity.getValue()), parser);
  }

  <T> Optional<T> parse(@Nullable String text, Function<String, T> parser) {
    try {
      return Optional.ofNullable(text).map(parser);
    } catch (IllegalArgumentException e) {
      add(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  Optional<Duration> parseTime(@Nullable IntOrString quantity, Duration min, Duration max) {
    return parse(
        quantity,
        text -> {
          Duration time = Times.parse(text);
          addIf(
              time.compareTo(min) < 0 || time.compareTo(max) > 0,
              "%s is out of range. Use %s to %s."
                  .formatted(text, Times.format(min), Times.format(max)));
          return time;
        });
  }

  int count() {
    return found.size();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new InvalidInputException(List.copyOf(found));
    }
  }
}

package io.rdmabench.model.input;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.Times;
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

  /** Parses a field. Returns nothing if it is absent, or if it is invalid, which adds an error. */
  public <T> Optional<T> parse(
      String field, @Nullable IntOrString quantity, Function<String, T> parser) {
    return parse(field, quantity == null ? null : String.valueOf(quantity.getValue()), parser);
  }

  public <T> Optional<T> parse(String field, @Nullable String text, Function<String, T> parser) {
    try {
      return Optional.ofNullable(text).map(parser);
    } catch (IllegalArgumentException e) {
      found.add(new FieldError(in(field).path, String.valueOf(e.getMessage()), true));
      return Optional.empty();
    }
  }

  /** Returns a parser of times in a range. */
  public static Function<String, Duration> timeBetween(Duration min, Duration max) {
    return text -> {
      Duration time = Times.parse(text);
      if (time.compareTo(min) < 0 || time.compareTo(max) > 0) {
        throw new IllegalArgumentException(
            "%s is out of range. Use %s to %s."
                .formatted(text, Times.format(min), Times.format(max)));
      }
      return time;
    };
  }

  /** Adds a test's or a rail's name to those that are taken. A duplicate is an error. */
  public void claimName(String name, Set<String> taken, String things) {
    addIf(
        !taken.add(name),
        "two %s are called %s. Give each a name of its own.".formatted(things, name));
  }

  public int count() {
    return found.size();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new InvalidInputException(List.copyOf(found));
    }
  }
}

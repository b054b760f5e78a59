package io.rdmabench.cli.perftest;

import static java.util.Objects.requireNonNullElse;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A flag on the command line.
 *
 * @param name in full, even if it was typed shorter
 * @param value absent if it takes none, or if the line ends before it
 * @param option absent if it is only ours, or unknown
 */
record GivenFlag(String name, @Nullable String value, @Nullable PerftestOption option) {
  boolean is(String anyName) {
    return option == null ? name.equals(anyName) : option.names().contains(anyName);
  }

  /** Whether both are the same flag of perftest's. With a format, -o is ours. */
  boolean repeats(GivenFlag other) {
    return option != null
        && other.is(name)
        && (!is("-o") || number().isPresent() == other.number().isPresent());
  }

  String text() {
    return requireNonNullElse(value, "");
  }

  /** The value as C's strtol reads it, so in hexadecimal after 0x. */
  OptionalInt number() {
    try {
      return OptionalInt.of(Integer.decode(text()));
    } catch (NumberFormatException e) {
      return OptionalInt.empty();
    }
  }

  @Override
  public String toString() {
    return value == null ? name : name + " " + value;
  }
}

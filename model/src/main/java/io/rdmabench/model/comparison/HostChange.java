package io.rdmabench.model.comparison;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * One fact of a host that differs between the runs.
 *
 * @param device set for a fact of a port, by its name in the later run
 * @param field its path in the report's JSON, such as {@code card.firmware}
 * @param before absent if the earlier run does not have it; for a list, the entries that went
 * @param after absent if the later run does not have it; for a list, the entries that came
 */
public record HostChange(
    String node,
    @Nullable String device,
    String field,
    @Nullable String before,
    @Nullable String after) {
  public String label() {
    return device == null ? node : node + "/" + device;
  }

  /** Such as {@code card.firmware 28.39.1002 → 28.41.1000}. */
  public String what() {
    return "%s %s → %s"
        .formatted(
            field, requireNonNullElse(before, "absent"), requireNonNullElse(after, "absent"));
  }

  public String describe() {
    return label() + ": " + what();
  }
}

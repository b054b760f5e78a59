package io.rdmabench.crds.schedule;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a schedule checks single nodes. */
public record NodeChangeSpec(
    @JsonPropertyDescription(
            "Join: a node starts to match the template's nodes, or is registered anew. Reboot: its"
                + " boot ID changes. Default: both.")
        @Size(min = 1, max = 2) @Nullable List<Event> events,
    @JsonPropertyDescription(
            "How long the node must have been ready with its RDMA resource, so that its links are"
                + " up. Default: 120.")
        @Min(0) @Max(86_400) @Nullable Integer delaySeconds,
    @JsonPropertyDescription(
            "While no node has passed a benchmark, takes the peers from all that have not failed"
                + " one, and does not wait. Default: false.")
        @Nullable Boolean acceptUnprovedPeers) {

  /** What can happen to a node. */
  public enum Event {
    Join,
    Reboot
  }

  public boolean includes(Event event) {
    return events == null || events.contains(event);
  }

  public Duration delay() {
    return Duration.ofSeconds(requireNonNullElse(delaySeconds, 120));
  }
}

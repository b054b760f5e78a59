package io.rdmabench.model.comparison;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Port;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A port or a pair that got slower, in the workload where it lost most.
 *
 * @param rail absent, like device and port, for storage
 * @param peer set when only this pair is known to be slower, so that either end may be at fault
 * @param test by its name in the later run
 * @param workload in words, such as {@code write-bw (1 MiB, 4 queue pairs)}
 * @param tests all tests in which it got slower
 */
public record Slowdown(
    String node,
    @Nullable String rail,
    @Nullable String device,
    @Nullable Integer port,
    @Nullable String peer,
    String test,
    String workload,
    Change change,
    List<String> tests) {

  /** Such as {@code gpu-17/mlx5_3}, or {@code gpu-17/mlx5_3 with gpu-18}. */
  public String label() {
    return node
        + (device == null ? "" : "/" + Port.label(device, requireNonNullElse(port, 1)))
        + (peer == null ? "" : " with " + peer);
  }

  public List<String> nodes() {
    return peer == null ? List.of(node) : List.of(node, peer);
  }

  public Subject subject() {
    return new Subject(node, device, port, rail, peer, null, null, test);
  }

  public String describe() {
    return "%s in %s: %s".formatted(label(), workload, change.describe());
  }

  /** The worse of two slowdowns of the same port or pair, with the tests of both. */
  public Slowdown merge(Slowdown other) {
    Slowdown worst = other.change.speedRatio() < change.speedRatio() ? other : this;
    List<String> all = Stream.concat(tests.stream(), other.tests.stream()).distinct().toList();
    return new Slowdown(
        node, rail, device, port, peer, worst.test, worst.workload, worst.change, all);
  }
}

package io.rdmabench.runner.host;

import io.rdmabench.crds.host.Card;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Libc;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts a measurement next to its card. */
public record Numa(SystemFiles files) {
  /**
   * Confines the calling thread to a node's CPUs, within those that it may use. Threads that it
   * starts follow it, and memory that it touches first comes from there.
   *
   * @param requested the user's choice, which must work; without one, the card's node is used if it
   *     can be
   * @return the node, if the thread was confined
   */
  public Optional<Integer> moveTo(@Nullable Integer requested, String device) {
    Optional<Integer> node =
        Optional.ofNullable(requested)
            .or(() -> new HostReader(files).pci(device).map(Card.Pci::numaNode));
    if (node.isEmpty()) {
      return node;
    }
    BitSet allowed = Libc.allowedCpus();
    BitSet cpus = cpusOf(node.get());
    cpus.and(allowed);
    if (!cpus.isEmpty()) {
      Libc.confineTo(cpus);
      return node;
    } else if (requested != null) {
      throw MeasurementException.setup(
          "NUMA node %d has none of the CPUs that the runner may use, %s."
              .formatted(requested, allowed),
          "Choose a node that lscpu lists and that the pod's CPU set reaches, or leave numaNode"
              + " out.");
    }
    return Optional.empty();
  }

  /** Reads a list such as {@code 0-9,20-29}. */
  private BitSet cpusOf(int node) {
    var cpus = new BitSet();
    for (String range :
        files.text("sys/devices/system/node/node" + node + "/cpulist").orElse("").split(",", -1)) {
      if (range.matches("[0-9]{1,5}(-[0-9]{1,5})?")) {
        String[] ends = range.split("-", -1);
        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
            .forEach(cpus::set);
      }
    }
    return cpus;
  }
}

package io.rdmabench.runner.host.system;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Libc;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the NUMA nodes, and binds a thread to the node of its card. */
public record Numa(SystemFiles files) {
  private static final String NODES = "sys/devices/system/node/";

  /**
   * Binds the calling thread to those CPUs of a node that it may use. Threads that it starts
   * inherit the binding, and memory that it touches first comes from that node.
   *
   * @param requested the user's choice, which must work; without one, the card's node is used if
   *     possible
   * @return the node, if the thread was bound
   */
  public Optional<Integer> bindThread(@Nullable Integer requested, String device) {
    Optional<Integer> node =
        Optional.ofNullable(requested).or(() -> new PciBus(files).numaNodeOf(device));
    if (node.isEmpty()) {
      return node;
    }
    BitSet allowed = Libc.getAffinity();
    BitSet cpus = cpusOf(node.get());
    cpus.and(allowed);
    if (!cpus.isEmpty()) {
      Libc.setAffinity(cpus);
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

  /** Returns the nodes that have CPUs. */
  public List<Integer> nodes() {
    return files.list(NODES).stream()
        .filter(name -> name.matches("node[0-9]{1,4}"))
        .map(name -> Integer.valueOf(name.substring("node".length())))
        .filter(node -> !cpusOf(node).isEmpty())
        .sorted()
        .toList();
  }

  /** Returns the nodes on which this process may both run and allocate memory. */
  public Optional<List<Integer>> usableNodes() {
    BitSet cpus = allowed("Cpus").orElse(null);
    BitSet memory = allowed("Mems").orElse(null);
    if (cpus == null || memory == null) {
      return Optional.empty();
    }
    return Optional.of(
        nodes().stream()
            .filter(node -> memory.get(node) && cpusOf(node).intersects(cpus))
            .toList());
  }

  BitSet cpusOf(int node) {
    return parseList(files.text(NODES + "node" + node + "/cpulist").orElse(""));
  }

  /** Reads a list such as {@code 0-9,20-29}. */
  static BitSet parseList(String list) {
    var members = new BitSet();
    for (String range : list.split(",", -1)) {
      if (range.matches("[0-9]{1,5}(-[0-9]{1,5})?")) {
        String[] ends = range.split("-", -1);
        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
            .forEach(members::set);
      }
    }
    return members;
  }

  private Optional<BitSet> allowed(String what) {
    return files.field("proc/self/status", what + "_allowed_list:").map(Numa::parseList);
  }
}

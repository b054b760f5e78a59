package io.rdmabench.analysis.schedule;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.select.NarrowedSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.PatternSpec.Pair;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes that have joined or rebooted, and the peers that they are measured against. */
public record NodeCheck(List<String> nodes, List<String> peers) {
  /** The fields of an expectation that set no limit. */
  private static final Set<String> SELECTORS = Set.of("messageSize", "queuePairs");

  private List<String> all() {
    return Stream.concat(nodes.stream(), peers.stream()).toList();
  }

  /** The template, narrowed to these nodes. It has no baseline, which would be of other pairs. */
  public BenchmarkSpec spec(BenchmarkSpec template) {
    return new NarrowedSpec(template, all())
        .withoutBaseline()
        .withPatterns(this::inPairs)
        .withTests(NodeCheck::removeLoad)
        .build();
  }

  /** The few nodes of a check cannot load the fabric. */
  private static void removeLoad(ObjectNode test) {
    if (test.remove("beside") != null && test.get("expect") instanceof ArrayNode expectations) {
      expectations.forEach(each -> ((ObjectNode) each).remove("maxTailRatio"));
      expectations.removeIf(
          each -> each.propertyStream().allMatch(field -> SELECTORS.contains(field.getKey())));
      if (expectations.isEmpty()) {
        test.remove("expect");
      }
    }
  }

  private PatternSpec inPairs(PatternSpec pattern) {
    List<Pair> pairs = pairs();
    if (pattern.type() == PatternSpec.Type.Loopback || pairs.isEmpty()) {
      return PatternSpec.LOOPBACK;
    }
    if (pattern.type() == PatternSpec.Type.AllReduce) {
      // Its sizes and expectations are those of a whole buffer, and fit no other pattern.
      return PatternSpec.of(pattern.type());
    }
    return pattern.between(pairs);
  }

  /**
   * Pairs each node with two peers, and the peers with each other. That shows which end of a slow
   * pair is at fault.
   */
  private List<Pair> pairs() {
    List<String> ring = peers.size() < 2 ? all() : peers;
    Stream<Pair> inRing =
        IntStream.range(0, ring.size())
            .mapToObj(i -> new Pair(ring.get(i), ring.get((i + 1) % ring.size())));
    Stream<Pair> toRing =
        IntStream.range(0, peers.isEmpty() ? 0 : 2 * nodes.size())
            .mapToObj(i -> new Pair(nodes.get(i / 2), peers.get(i % peers.size())));
    return Stream.concat(toRing, inRing)
        .filter(pair -> !pair.client().equals(pair.server()))
        .flatMap(pair -> Stream.of(pair, pair.reversed()))
        .distinct()
        .toList();
  }
}

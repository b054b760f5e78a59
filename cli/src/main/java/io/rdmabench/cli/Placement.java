package io.rdmabench.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.encoding.ResourceFile;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import java.util.List;

/** Puts the hosts of a run with no cluster in the place of a spec's nodes. */
final class Placement {
  private Placement() {}

  /** One host is measured in loopback. One-way, only the first host posts, as in perftest. */
  static BenchmarkSpec on(List<String> hosts, BenchmarkSpec spec, boolean oneWay) {
    boolean loopback = hosts.size() == 1;
    ObjectNode tree = Json.MAPPER.valueToTree(spec);
    tree.remove("nodes");
    if (loopback || oneWay) {
      tree.path("tests").forEach(test -> ((ObjectNode) test).remove("pattern"));
      tree.set(
          "pattern",
          Json.MAPPER.valueToTree(
              loopback
                  ? PatternSpec.LOOPBACK
                  : PatternSpec.of(
                      List.of(new PatternSpec.Pair(hosts.getFirst(), hosts.getLast())))));
    } else {
      tree.findValues("pattern")
          .forEach(
              pattern -> checkFits(Json.MAPPER.convertValue(pattern, PatternSpec.class), hosts));
    }
    return ResourceFile.spec(tree);
  }

  private static void checkFits(PatternSpec pattern, List<String> hosts) {
    if (pattern.type() == PatternSpec.Type.Loopback
        || pattern.type() == PatternSpec.Type.Incast
        || pattern.scopeOrAny() != PatternSpec.Scope.Any) {
      throw new InvalidInputException(
          "spec.pattern: between two hosts, use Ring, AllPairs or Pairs, with no scope. Loopback"
              + " needs --loopback, and the rest a cluster.");
    } else if (!pattern.namedNodes().allMatch(hosts::contains)) {
      throw new InvalidInputException(
          "spec.pattern.pairs: this run has only the hosts %s. Name those, or use type Ring."
              .formatted(String.join(" and ", hosts)));
    }
  }
}

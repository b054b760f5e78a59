package io.rdmabench.cli.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.StorageWork;
import java.util.List;

/** Puts the hosts of a run with no cluster in the place of a spec's nodes. */
final class HostPlacement {
  private HostPlacement() {}

  /** One host is measured in loopback. One-way, only the first host posts, as in perftest. */
  static BenchmarkSpec on(List<String> hosts, BenchmarkSpec spec, boolean oneWay) {
    boolean loopback = hosts.size() == 1;
    ObjectNode tree = Json.MAPPER.valueToTree(spec);
    tree.remove("nodes");
    tree.path("storageTests").forEach(test -> place((ObjectNode) test, hosts));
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

  /** Refuses the storage tests that only a cluster, or only a peer, makes possible. */
  static void checkStorage(Plan plan, boolean hasPeer) {
    for (int i = 0; i < plan.storageTests().size(); i++) {
      StorageWork work = plan.storageTests().get(i).work();
      if (work.target() instanceof TargetSpec.Claim
          || work.target() instanceof TargetSpec.StorageClass) {
        throw new InvalidInputException(
            "spec.storageTests[%d].%s: it needs a cluster. Use rdmabench submit, or name where it is mounted in directory.path."
                .formatted(i, work.target().kind().field()));
      } else if (work.serverDirectory() != null && !hasPeer) {
        throw new InvalidInputException(
            "spec.storageTests[%d].compare.serverDirectory: the server measures it. Run rdmabench serve --allow-directory there, and name it with --peer."
                .formatted(i));
      }
    }
  }

  /** This host is the one client. The peer is the server unless the target names another. */
  private static void place(ObjectNode storageTest, List<String> hosts) {
    boolean peerServes =
        storageTest.remove("serverNode") != null
            || storageTest.has("directory")
            || storageTest.path("compare").has("serverDirectory");
    storageTest.putArray("clients").add(hosts.getFirst());
    if (peerServes && hosts.size() > 1) {
      storageTest.put("serverNode", hosts.getLast());
    }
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

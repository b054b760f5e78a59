package io.rdmabench.cli.local;

import io.rdmabench.analysis.plan.FieldErrors;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.storage.StorageWork;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Fits a plan to the one or two hosts of a run that has no cluster. */
final class HostPlacement {
  private HostPlacement() {}

  /**
   * Replaces the plan's nodes with these hosts. One host is measured in loopback.
   *
   * @param oneWay whether only the first host posts, as in perftest
   */
  static Plan on(List<String> hosts, Plan plan, boolean oneWay) {
    var tests = new ArrayList<TestPlan>();
    for (TestPlan test : plan.tests()) {
      PatternSpec pattern = pattern(test.pattern(), hosts, oneWay);
      tests.add(new TestPlan(test.name(), pattern, test.workloads(), test.thresholds()));
    }
    return new Plan(
        plan.mode(),
        NodesSpec.EMPTY,
        plan.rails(),
        List.copyOf(tests),
        plan.workloads(),
        plan.storageTests().stream().map(test -> place(test, hosts)).toList(),
        plan.bandwidthTolerance(),
        plan.latencyTolerance(),
        plan.asksSwitches(),
        plan.timeout(),
        plan.policy());
  }

  /**
   * Refuses the storage tests that need a cluster, or a server that the run does not have.
   *
   * @param hasServer whether a test's server runs rdmabench
   */
  static void checkStorage(Plan plan, Predicate<StoragePlan> hasServer) {
    var errors = new FieldErrors();
    for (int i = 0; i < plan.storageTests().size(); i++) {
      StorageWork work = plan.storageTests().get(i).work();
      FieldErrors here = errors.in("storageTests", i);
      here.in(work.target().kind().field())
          .addIf(
              work.target() instanceof TargetSpec.Claim
                  || work.target() instanceof TargetSpec.StorageClass,
              "it needs a cluster. Use rdmabench submit, or name where it is mounted in"
                  + " directory.path.");
      here.in("compare.serverDirectory")
          .addIf(
              work.serverDirectory() != null && !hasServer.test(plan.storageTests().get(i)),
              "the server measures it. Run rdmabench serve --allow-directory there, and name it"
                  + " with --peer. With --hosts, name it as serverNode.");
    }
    errors.throwIfAny();
  }

  /** This host is the only client. The peer is the server, unless the target names its own. */
  private static StoragePlan place(StoragePlan test, List<String> hosts) {
    boolean peerServes =
        test.serverNode() != null
            || test.work().target() instanceof TargetSpec.Directory
            || test.work().serverDirectory() != null;
    return new StoragePlan(
        test.work(),
        List.of(hosts.getFirst()),
        peerServes && hosts.size() > 1 ? hosts.getLast() : null,
        test.allAtOnce(),
        test.comparesTcp(),
        test.verbs(),
        test.thresholds());
  }

  private static PatternSpec pattern(PatternSpec given, List<String> hosts, boolean oneWay) {
    if (hosts.size() == 1) {
      return PatternSpec.LOOPBACK;
    } else if (oneWay) {
      return PatternSpec.of(List.of(new PatternSpec.Pair(hosts.getFirst(), hosts.getLast())));
    } else if (given.type() == PatternSpec.Type.Loopback
        || given.type() == PatternSpec.Type.Incast
        || given.scopeOrAny() != PatternSpec.Scope.Any) {
      throw new InvalidInputException(
          "spec.pattern",
          "between two hosts, use Ring, AllPairs or Pairs, with no scope. Loopback"
              + " needs --loopback, and the rest --hosts.");
    } else if (!given.namedNodes().allMatch(hosts::contains)) {
      throw new InvalidInputException(
          "spec.pattern.pairs",
          "this run has only the hosts %s. Name those, or use type Ring."
              .formatted(String.join(" and ", hosts)));
    }
    return given;
  }
}

package io.rdmabench.cli.local;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.SpecTests;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Fits a plan to the one or two hosts of a run that has no cluster. */
final class HostPlacement {
  private HostPlacement() {}

  /** Which of two hosts posts. */
  enum Direction {
    /** Those that the pattern names. */
    AS_PLANNED,
    /** Only this host, as in perftest. */
    TO_PEER,
    FROM_PEER
  }

  /** Replaces the plan's nodes with these hosts. One host is measured in loopback. */
  static Plan on(List<String> hosts, Plan plan, Direction direction) {
    var tests = new ArrayList<TestPlan>();
    for (TestPlan test : plan.tests()) {
      PatternSpec pattern = pattern(test.pattern(), hosts, direction);
      tests.add(test.with(pattern));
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
        plan.policy(),
        plan.warnings());
  }

  /** Refuses the tests that mean nothing on one host. */
  static void checkLoopback(BenchmarkSpec spec) {
    for (TestSpec test : SpecTests.of(spec)) {
      PatternSpec pattern =
          requireNonNullElse(test.pattern(), requireNonNullElse(spec.pattern(), PatternSpec.RING));
      if (pattern.type() == PatternSpec.Type.AllToAll
          || pattern.type() == PatternSpec.Type.AllReduce) {
        throw new InvalidInputException(
            "%s loads the links between hosts, and --loopback crosses none. Use --hosts, --slurm or --peer."
                .formatted(pattern.type()));
      } else if (test.transport() == Transport.TCP) {
        throw new InvalidInputException(
            "TCP from a host to itself never reaches the card, so it cannot go with --loopback. Use"
                + " --hosts, --slurm or --peer.");
      }
    }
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

  private static PatternSpec pattern(PatternSpec given, List<String> hosts, Direction direction) {
    if (hosts.size() == 1) {
      return PatternSpec.LOOPBACK;
    } else if (direction != Direction.AS_PLANNED) {
      var pair = new PatternSpec.Pair(hosts.getFirst(), hosts.getLast());
      return PatternSpec.of(List.of(direction == Direction.TO_PEER ? pair : pair.reversed()));
    } else if (given.type() == PatternSpec.Type.Loopback
        || given.type() == PatternSpec.Type.Incast
        || given.scopeOrAny() != PatternSpec.Scope.Any) {
      throw new InvalidInputException(
          "spec.pattern",
          "between two hosts, use Ring, AllPairs, Pairs, AllToAll or AllReduce, with no scope."
              + " Loopback needs --loopback, and the rest --hosts.");
    } else if (!given.namedNodes().allMatch(hosts::contains)) {
      throw new InvalidInputException(
          "spec.pattern.pairs",
          "this run has only the hosts %s. Name those, or use type Ring."
              .formatted(String.join(" and ", hosts)));
    }
    return given;
  }
}

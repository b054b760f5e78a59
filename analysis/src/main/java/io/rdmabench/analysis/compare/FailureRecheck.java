package io.rdmabench.analysis.compare;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.comparison.EarlierFailure;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.NodeFaults;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Decides what the later run shows about one failure of the earlier run. The later verdict is not
 * enough: a retry on a few nodes passes without the others, and may lack the peers that made a port
 * look slow. So what failed must be measured again, and come up to the earlier run's reference.
 */
final class FailureRecheck {
  /** Bounds the memory for a failure of millions of pairs. Only a full retry clears the rest. */
  private static final int MAX_PATHS = 100_000;

  /**
   * They are matched by name, since a report of a newer release may have reasons that this one
   * lacks.
   */
  private static final Set<String> RELATIVE_TO_OTHER_HOSTS =
      Stream.of(Reason.values()).filter(Reason::comparesHosts).map(Reason::name).collect(toSet());

  private static final Set<String> FROM_SWITCHES =
      Stream.of(Reason.LinkDegraded, Reason.LinkNotActive, Reason.CableErrors)
          .map(Reason::name)
          .collect(toSet());

  private static final Set<String> OF_PATHS =
      Set.of(Reason.SlowPath.name(), Reason.Unreachable.name(), Reason.Stalled.name());

  private final RunComparison comparison;
  private final Finding failure;
  private final Subject subject;
  private final Map<FailedPath, PairResult> failedRows = new HashMap<>();
  private final Map<FailedPath, FailureStatus> rechecked = new HashMap<>();
  private boolean hasPassingRow;
  private boolean dippedAgain;

  /** A pair, or a port in one role. For a port, the label of the other end is empty. */
  private record FailedPath(WorkloadId workload, String client, String server) {}

  private FailureRecheck(RunComparison comparison, Finding failure) {
    this.comparison = comparison;
    this.failure = failure;
    subject = Subject.of(failure);
  }

  /** Reads each table once, however many failures there are. */
  static List<EarlierFailure> of(RunComparison comparison) {
    List<FailureRecheck> all =
        failuresOf(comparison.earlier).map(each -> new FailureRecheck(comparison, each)).toList();
    Map<String, List<FailureRecheck>> byNode =
        all.stream().collect(groupingBy(each -> requireNonNullElse(each.subject.node(), "")));
    var earlierIds = new HashMap<WorkloadId, WorkloadId>();
    comparison.workloads.forEach(match -> earlierIds.put(match.after().id(), match.before().id()));
    if (!all.isEmpty()) {
      visitRows(comparison.earlier, byNode, FailureRecheck::addEarlier);
      visitRows(comparison.later, byNode, (each, row) -> each.addLater(row, earlierIds));
    }
    Set<List<String>> failedAgain =
        failuresOf(comparison.later).map(FailureRecheck::identityOf).collect(toSet());
    boolean passedInFull = !all.isEmpty() && repeatedAndPassed(comparison);
    return all.stream()
        .map(
            each ->
                new EarlierFailure(
                    each.inWholeRun(each.status(failedAgain), passedInFull), each.failure))
        .toList();
  }

  /** Whether the later run was the earlier one again, on all its nodes, and found nothing low. */
  private static boolean repeatedAndPassed(RunComparison comparison) {
    ComparedRun later = comparison.later;
    return later.tests.equals(comparison.earlier.tests)
        && Objects.equals(later.spec.tests(), comparison.earlier.spec.tests())
        && Objects.equals(later.spec.tolerance(), comparison.earlier.spec.tolerance())
        && later.hosts.keySet().equals(comparison.earlier.hosts.keySet())
        && later.findings.stream()
            .noneMatch(
                each ->
                    Reason.preventsPass(each) || each.reason().equals(Reason.BurnInStopped.name()))
        && comparison.uncompared().stream()
            .allMatch(gap -> gap.kind() == Uncompared.GapKind.OnlyLater)
        && later.results.series().stream()
            .flatMap(series -> series.rows().stream())
            .noneMatch(row -> row.grade().isAbnormal());
  }

  /**
   * A pair may have failed only in an experiment, which a sound fabric never calls for, so a full
   * pass clears it. And while another path of its rail fails, it may only have taken another way.
   */
  private FailureStatus inWholeRun(FailureStatus status, boolean passedInFull) {
    if (status == FailureStatus.NotTested
        && passedInFull
        && (subject.peer() != null || !failedRows.isEmpty())
        && !isInconclusive()) {
      return FailureStatus.Fixed;
    } else if (subject.peer() == null || !OF_PATHS.contains(failure.reason())) {
      return status;
    }
    boolean othersFail =
        failuresOf(comparison.later)
            .anyMatch(
                each ->
                    each.peer() != null
                        && each.switchName() == null
                        && OF_PATHS.contains(each.reason())
                        && Objects.equals(each.rail(), subject.rail()));
    return status == FailureStatus.Fixed && (othersFail || (failedRows.isEmpty() && !passedInFull))
        ? FailureStatus.NotTested
        : status;
  }

  /** Gives each row to the failures of its two nodes, and to those that name no node. */
  private static void visitRows(
      ComparedRun run,
      Map<String, List<FailureRecheck>> byNode,
      BiConsumer<FailureRecheck, PairResult> action) {
    for (ResultSeries series : run.results.series()) {
      for (PairResult row : series.rows()) {
        for (String node : Set.copyOf(List.of("", row.client().node(), row.server().node()))) {
          byNode.getOrDefault(node, List.of()).forEach(each -> action.accept(each, row));
        }
      }
    }
  }

  /** Whether a row may be behind a failure. No retest of another pair is held to an expectation. */
  static boolean counts(PairResult row, Finding failure) {
    return row.grade().fails()
        && (row.isPlanned() || !failure.reason().equals(Reason.BelowExpectation.name()));
  }

  private void addEarlier(PairResult row) {
    if (counts(row, failure) && failedRows.size() < MAX_PATHS) {
      pathsOf(comparison.earlier, row, row.workload())
          .forEach(path -> failedRows.putIfAbsent(path, row));
    }
  }

  /** The map gives the earlier run's workload with the same settings, if there is one. */
  private void addLater(PairResult row, Map<WorkloadId, WorkloadId> earlierIds) {
    WorkloadId match = earlierIds.get(row.workload());
    boolean passes = passes(row);
    for (FailedPath path :
        pathsOf(comparison.later, row, requireNonNullElse(match, row.workload()))) {
      hasPassingRow |= passes && (subject.test() == null || row.grade() != Grade.NotCompared);
      dippedAgain |= row.grade() == Grade.Recovered && Reason.comesAndGoes(failure.reason());
      PairResult was = failedRows.get(path);
      // A reading that shared a link says nothing about what its pair can do.
      boolean isComparable = row.grade() != Grade.Shared && match != null;
      if (was != null && (row.grade().fails() || (passes && (isComparable || !was.hasValue())))) {
        boolean fixed = passes && (row.grade() == Grade.Shared || wouldHavePassed(row, was));
        // One good peer clears a port.
        rechecked.merge(
            path,
            fixed ? FailureStatus.Fixed : FailureStatus.StillFailing,
            BinaryOperator.minBy(naturalOrder()));
      }
    }
  }

  /** A test that checks less of its payload says nothing about an earlier corruption. */
  private boolean passes(PairResult row) {
    Settings settings = row.sample().settings();
    if (settings != null
        && Reason.PayloadCorrupt.name().equals(failure.reason())
        && !(earlierCheckedEveryMessage() ? settings.verifyEveryMessage() : settings.verify())) {
      return false;
    }
    return row.hasValue() && !row.grade().isAbnormal() && row.grade() != Grade.Ungraded;
  }

  private boolean earlierCheckedEveryMessage() {
    List<TestSpec> tests = comparison.earlier.spec.tests();
    return tests != null
        && tests.stream().anyMatch(test -> Boolean.TRUE.equals(test.verifyEveryMessage()));
  }

  /**
   * Whether a later value meets the reference and the thresholds that applied to an earlier row.
   */
  private boolean wouldHavePassed(PairResult row, PairResult was) {
    List<Thresholds> thresholds =
        comparison.earlier.results.series(was.workload()).orElseThrow().thresholds();
    PeerGroup group = was.group();
    if (!thresholds.isEmpty()
        && thresholds.stream().allMatch(own -> own.areMissedBy(row.sample()))) {
      return false;
    }
    return group == null
        || (!comparison.tolerance.isExceededBy(
                new Change(row.metric(), group.reference(), row.value()))
            && (group.threshold() == null
                || row.metric().score(row.value(), group.threshold()) >= 1));
  }

  private FailureStatus status(Set<List<String>> failedAgain) {
    if (failedAgain.contains(identityOf(failure))) {
      return FailureStatus.StillFailing;
    }
    // A failure such as a port that was down has no rows.
    FailureStatus ofRows =
        failedRows.keySet().stream()
            .map(path -> rechecked.getOrDefault(path, FailureStatus.NotTested))
            .max(naturalOrder())
            .orElse(
                hasPassingRow || wasInspectedAgain()
                    ? FailureStatus.Fixed
                    : FailureStatus.NotTested);
    String reason = failure.reason();
    if (ofRows != FailureStatus.Fixed) {
      return ofRows;
    } else if (isInconclusive()) {
      return FailureStatus.NotTested;
    } else if (failedRows.size() >= MAX_PATHS && !comparison.uncompared().isEmpty()) {
      return FailureStatus.NotTested;
    }
    return RELATIVE_TO_OTHER_HOSTS.contains(reason)
            && comparison.later.hosts.size() < comparison.earlier.hosts.size()
            && !hasGainedWhatItLacked()
        ? FailureStatus.StillFailing
        : FailureStatus.Fixed;
  }

  /** A port, a higher rate or a larger MTU. The few peers of a retry may all lack it too. */
  private boolean hasGainedWhatItLacked() {
    String node = requireNonNullElse(subject.node(), "");
    return subject.device() == null
        ? comparison.later.portsInUseOn(node) > comparison.earlier.portsInUseOn(node)
        : settingIn(comparison.later) > settingIn(comparison.earlier);
  }

  private double settingIn(ComparedRun run) {
    String node = requireNonNull(subject.node());
    String wanted =
        comparison.earlier.physicalPortOf(
            node, requireNonNull(subject.device()), requireNonNullElse(subject.port(), 1));
    return Optional.ofNullable(run.hosts.get(node)).stream()
        .flatMap(host -> host.ports().stream())
        .filter(port -> run.physicalPortOf(node, port.device(), port.port()).equals(wanted))
        .flatMap(port -> Optional.ofNullable(NodeFaults.settingOf(failure.reason(), port)).stream())
        .findFirst()
        .orElse(0.0);
  }

  /** Whether the later run lacked what it took to find the failure, or left it in doubt. */
  private boolean isInconclusive() {
    return dippedAgain
        || (needsSwitches() && !laterRunSawThePlace())
        || laterRunAskedLess()
        || (failure.reason().equals(Reason.BelowBaseline.name()) && !comparison.later.hasBaseline);
  }

  /** What an inspection found, another one would find again. */
  private boolean wasInspectedAgain() {
    return comparison.earlier.spec.mode() == Mode.Inspect
        && comparison.later.spec.mode() == Mode.Inspect
        && subject.node() != null
        && comparison.later.hosts.containsKey(subject.node());
  }

  /** A short or a quiet run cannot show that what went wrong over hours or under load is mended. */
  private boolean laterRunAskedLess() {
    if (failedRows.isEmpty() && !Reason.isFromCounters(failure.reason())) {
      return false;
    }
    return comparison.earlier.tests.stream()
        .filter(test -> subject.test() == null || subject.test().equals(test.name()))
        .anyMatch(
            test -> comparison.later.tests.stream().noneMatch(later -> asksAsMuch(later, test)));
  }

  private boolean asksAsMuch(TestPlan later, TestPlan earlier) {
    boolean wasStopped =
        comparison.later.findings.stream()
            .anyMatch(
                each ->
                    each.reason().equals(Reason.BurnInStopped.name())
                        && later.name().equals(each.test()));
    boolean lastedAsLong =
        earlier.burnIn() == null
            || (later.burnIn() != null
                && later.burnIn().compareTo(earlier.burnIn()) >= 0
                && !wasStopped);
    return lastedAsLong
        && (!failure.reason().equals(Reason.AboveErrorMark.name())
            || earlier.portLimits().stream()
                .allMatch(mark -> later.portLimits().stream().anyMatch(mark::isImpliedBy)))
        && (!failure.reason().equals(Reason.BelowExpectation.name())
            || earlier.load() == null
            || later.load() != null);
  }

  private boolean needsSwitches() {
    return FROM_SWITCHES.contains(failure.reason())
        || !Subject.labelOf(failure).equals(subject.label());
  }

  /**
   * Only the same nodes are sure to use the same cables: those that the failure names, or else all.
   * A warning there leaves it in doubt.
   */
  private boolean laterRunSawThePlace() {
    ComparedRun later = comparison.later;
    boolean isOfItsNodes =
        subject.node() != null && (subject.peer() == null || !failedRows.isEmpty());
    return later.hosts.size() > 2
        && (isOfItsNodes || later.hosts.keySet().containsAll(comparison.earlier.hosts.keySet()))
        && !Objects.equals(later.spec.askSwitches(), false)
        && later.findings.stream()
            .noneMatch(
                each ->
                    each.reason().equals(Reason.SwitchesHidden.name())
                        || (each.severity() != Finding.Severity.Info
                            && Subject.labelOf(each).equals(Subject.labelOf(failure))));
  }

  /** The parts of a row that the failure is about. */
  private List<FailedPath> pathsOf(ComparedRun run, PairResult row, WorkloadId workload) {
    var paths = new ArrayList<FailedPath>();
    if (subject.test() != null && !subject.test().equals(workload.test())) {
      return paths;
    }
    String peer = subject.peer();
    // An expectation is missed by pairs, though its finding may name none.
    boolean byPair = peer != null || failure.reason().equals(Reason.BelowExpectation.name());
    Endpoint client = row.client();
    Endpoint server = row.server();
    String clientPort = run.physicalPortOf(client.node(), client.device(), client.port());
    String serverPort = run.physicalPortOf(server.node(), server.device(), server.port());
    if (isAbout(client, clientPort) && (peer == null || peer.equals(server.node()))) {
      paths.add(new FailedPath(workload, clientPort, byPair ? serverPort : ""));
    }
    if (isAbout(server, serverPort) && (peer == null || peer.equals(client.node()))) {
      paths.add(new FailedPath(workload, byPair ? clientPort : "", serverPort));
    }
    return paths;
  }

  /** The port decides where it is known, since a run on fewer ports numbers its rails anew. */
  private boolean isAbout(Endpoint end, String physicalPort) {
    String node = subject.node();
    if (node != null && subject.device() != null) {
      return physicalPort.equals(
          comparison.earlier.physicalPortOf(
              node, subject.device(), requireNonNullElse(subject.port(), end.port())));
    }
    return (node == null || node.equals(end.node()))
        && (subject.rail() == null || subject.rail().equals(end.rail()));
  }

  /** Equal for two failures of the same part. A failure that names no node goes by its reason. */
  private static List<String> identityOf(Finding failure) {
    return List.of(Subject.labelOf(failure), failure.node() == null ? failure.reason() : "");
  }

  private static Stream<Finding> failuresOf(ComparedRun run) {
    return run.findings.stream().filter(each -> each.severity() == Finding.Severity.Failure);
  }
}

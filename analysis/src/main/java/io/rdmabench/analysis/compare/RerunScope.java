package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.select.NarrowedSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.workload.PortId;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rerun --failed} measures: the nodes and pairs that kept a run from passing, and those
 * that it left out. They get all of its tests, against nodes that it found good. A failure that no
 * few nodes can show again takes the whole run.
 */
public final class RerunScope {
  private static final int MAX_PEERS = 256;
  private static final int MAX_PAIRS = 1024;
  private static final int MIN_NODES_OF_MANY = 6;

  private static final Set<String> EXCUSES =
      Set.of(Reason.NodeBusy.name(), Reason.NodeCordoned.name());

  private final ComparedRun run;
  private final SortedSet<String> needed = new TreeSet<>(Words.NATURAL_ORDER);
  private final SortedSet<String> excused = new TreeSet<>(Words.NATURAL_ORDER);
  private final Set<PatternSpec.Pair> pairs = new LinkedHashSet<>();
  private boolean isWhole;

  public RerunScope(ComparedRun run, Phase phase) {
    this(run, phase, _ -> true);
  }

  /**
   * A node that no longer exists is left out, so that it does not keep the others from being
   * measured.
   */
  public RerunScope(ComparedRun run, Phase phase, Predicate<String> exists) {
    this.run = run;
    for (Finding finding : run.findings) {
      if (Reason.preventsPass(finding)) {
        add(finding);
      } else if (EXCUSES.contains(finding.reason()) && finding.node() != null) {
        excused.add(finding.node());
      }
    }
    if (phase != Phase.Passed) {
      run.tests.forEach(this::addUnmeasured);
      addNamedPairs();
    }
    needed.removeIf(not(exists));
    pairs.removeIf(pair -> !needed.contains(pair.client()) || !needed.contains(pair.server()));
    excused.removeAll(needed);
    // An inspection takes seconds, disturbs nobody, and compares all its hosts.
    isWhole |= phase != Phase.Passed && run.spec.mode() == Mode.Inspect;
    // Slow pairs all over the fabric have a cause that takes all of it to find.
    isWhole |= run.findings.stream().filter(this::isOfUnknownPath).count() > 1;
    isWhole |=
        !pairs.isEmpty() && 3 * needed.size() > Math.max(run.hosts.size(), MIN_NODES_OF_MANY);
    isWhole |= phase == Phase.Cancelled || (phase != Phase.Passed && needed.isEmpty());
  }

  /** Whether the run passed, and left no node out. */
  public boolean isEmpty() {
    return !isWhole && needed.isEmpty() && excused.isEmpty();
  }

  /** The nodes that the run did not cover, though it found nothing against them. */
  public List<String> uncovered() {
    Set<String> failed =
        run.findings.stream()
            .filter(finding -> finding.severity() == Finding.Severity.Failure)
            .flatMap(finding -> Stream.of(finding.node(), finding.peer()))
            .collect(toSet());
    // The other end of a failed pair is measured again only for that pair's sake.
    Set<String> measured = run.ports.keySet().stream().map(PortId::node).collect(toSet());
    Set<String> named =
        run.findings.stream().filter(Reason::preventsPass).map(Finding::node).collect(toSet());
    pairs.stream()
        .map(PatternSpec.Pair::client)
        .filter(node -> measured.contains(node) && !named.contains(node))
        .forEach(failed::add);
    return Stream.concat(needed.stream(), excused.stream()).filter(not(failed::contains)).toList();
  }

  /** The spec of the rerun. It is the run's own if nothing can be left out. */
  public BenchmarkSpec spec() {
    return narrowed().orElse(run.spec);
  }

  /** Other pairs would be compared with it for no gain, unless that comparison is what failed. */
  public boolean needsBaseline() {
    return isWhole
        || run.findings.stream()
            .anyMatch(each -> each.reason().equals(Reason.BelowBaseline.name()));
  }

  /** What the rerun measures, as a sentence. */
  public String describe() {
    return narrowed().isEmpty()
        ? "Running all of %s again, since fewer nodes could not show what it lacks."
            .formatted(run.name)
        : "Measuring %s again%s."
            .formatted(
                Words.list(Stream.concat(needed.stream(), excused.stream()).toList()),
                peers().isEmpty() ? "" : ", against nodes that were good");
  }

  private Optional<BenchmarkSpec> narrowed() {
    if (isWhole || pairs.size() > MAX_PAIRS) {
      return Optional.empty();
    }
    var names = new LinkedHashSet<>(needed.isEmpty() ? excused : needed);
    run.tests.forEach(test -> Stream.ofNullable(test.pattern().target()).forEach(names::add));
    run.storagePlans
        .values()
        .forEach(test -> Stream.ofNullable(test.serverNode()).forEach(names::add));
    var spec =
        new NarrowedSpec(run.spec, List.copyOf(names))
            .withNodes("ifFree", excused.stream().filter(not(names::contains)).toList())
            .withNodes("peers", peers().stream().filter(not(names::contains)).toList())
            .withPatterns(this::narrow);
    if (!needsBaseline()) {
      spec.withoutBaseline();
    }
    return Optional.of(spec.build()).filter(this::measuresWhatItShould);
  }

  private PatternSpec narrow(PatternSpec pattern) {
    if (!pattern.type().isPairwise()) {
      return pattern;
    }
    return pairs.isEmpty() || pattern.scopeOrAny() != PatternSpec.Scope.Any
        ? pattern.inRing()
        : pattern.between(List.copyOf(pairs));
  }

  /** A spec that has lost its last storage test would run the default tests. */
  private boolean measuresWhatItShould(BenchmarkSpec spec) {
    try {
      Plan plan = Planner.plan(spec, Policy.DEFAULT);
      return plan.tests().size() == run.tests.size()
          && (plan.nodes().peers() != null || (pairs.isEmpty() && needed.size() > 1));
    } catch (InvalidInputException narrowedTooFar) {
      return false;
    }
  }

  /** Those with the same cards as a node under test come first, and then those that were spare. */
  private List<String> peers() {
    Set<String> doubted =
        run.findings.stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .map(Finding::node)
            .collect(toSet());
    Set<List<String>> builds = needed.stream().map(this::buildOf).collect(toSet());
    List<String> measured =
        run.ports.keySet().stream()
            .map(PortId::node)
            .distinct()
            .sorted(
                comparing((String node) -> !builds.contains(buildOf(node)))
                    .thenComparing(doubted::contains)
                    .thenComparing(Words.NATURAL_ORDER))
            .toList();
    return Stream.concat(
            measured.stream(),
            requireNonNullElse(run.spec.nodes(), NodesSpec.EMPTY).peersOrNone().stream())
        .distinct()
        .filter(node -> !needed.contains(node) && !excused.contains(node))
        .limit(Math.max(MAX_PEERS, 4L * needed.size()))
        .toList();
  }

  private List<String> buildOf(String node) {
    return Optional.ofNullable(run.hosts.get(node)).stream()
        .flatMap(host -> host.ports().stream())
        .map(Port::kind)
        .distinct()
        .sorted()
        .toList();
  }

  private void add(Finding finding) {
    StoragePlan storage = run.storagePlans.get(finding.test());
    boolean namesNodes = addNodes(finding);
    if (storage != null) {
      // A client is compared with the others, under the same load. Its peer is no node, but its
      // server.
      isWhole |= !namesNodes || storage.allAtOnce() || !storage.clients().isEmpty();
    } else if (finding.severity() != Finding.Severity.Failure) {
      isWhole |= !namesNodes || (finding.peer() != null && !isOfSinglePairs(finding.test()));
      if (finding.node() != null && finding.peer() != null) {
        addPair(new PatternSpec.Pair(finding.node(), finding.peer()));
      }
    } else if (finding.node() == null || finding.peer() != null) {
      List<PairResult> rows = failedRowsOf(finding);
      isWhole |=
          rows.isEmpty()
              || !isOfSinglePairs(finding.test())
              || !rows.stream().allMatch(row -> showsByItself(row, finding));
      rows.forEach(row -> addPair(new PatternSpec.Pair(row.client().node(), row.server().node())));
    }
  }

  private void addPair(PatternSpec.Pair pair) {
    Collections.addAll(needed, pair.client(), pair.server());
    Collections.addAll(pairs, pair, pair.reversed());
  }

  /** Returns whether the finding names any. */
  private boolean addNodes(Finding finding) {
    List<String> nodes =
        Stream.concat(
                Stream.of(finding.node()),
                Stream.ofNullable(finding.likewise())
                    .flatMap(List::stream)
                    .map(Finding.Place::node))
            .filter(Objects::nonNull)
            .toList();
    needed.addAll(nodes);
    return !nodes.isEmpty();
  }

  /** A node whose only peers were lost has no figure, and no finding of its own. */
  private void addUnmeasured(TestPlan test) {
    if (test.isIncast() || test.pattern().type() == PatternSpec.Type.Pairs) {
      return;
    }
    Set<String> measured =
        run.workloads.stream()
            .filter(workload -> workload.id().test().equals(test.name()))
            .flatMap(workload -> workload.best().ports().stream())
            .map(PortId::node)
            .collect(toSet());
    run.hosts.values().stream()
        .filter(
            host ->
                !host.carryingUserTraffic().ports().isEmpty() && !measured.contains(host.node()))
        .forEach(host -> needed.add(host.node()));
  }

  /** The user asked for these very pairs, so no peer can stand in for an end. */
  private void addNamedPairs() {
    run.tests.stream()
        .flatMap(
            test ->
                requireNonNullElse(test.pattern().pairs(), List.<PatternSpec.Pair>of()).stream())
        .filter(pair -> needed.contains(pair.client()) || needed.contains(pair.server()))
        .toList()
        .forEach(this::addPair);
  }

  private List<PairResult> failedRowsOf(Finding failure) {
    return Optional.ofNullable(failure.test()).stream()
        .flatMap(test -> run.results.series(test).stream())
        .flatMap(series -> series.rows().stream())
        .filter(row -> FailureRecheck.counts(row, failure))
        .filter(row -> failure.rail() == null || failure.rail().equals(row.client().rail()))
        .filter(
            row ->
                Stream.of(failure.node(), failure.peer())
                    .filter(Objects::nonNull)
                    .allMatch(row.pair().nodes()::contains))
        .limit(MAX_PAIRS + 1)
        .toList();
  }

  private boolean isOfUnknownPath(Finding finding) {
    return finding.severity() == Finding.Severity.Failure
        && finding.peer() != null
        && finding.switchName() == null
        && !run.storagePlans.containsKey(finding.test())
        && !finding.reason().equals(Reason.BelowExpectation.name());
  }

  /** Whether a pair of this test can be measured by itself, as it was in the run. */
  private boolean isOfSinglePairs(@Nullable String name) {
    return run.tests.stream()
        .anyMatch(
            test ->
                test.name().equals(name)
                    && test.pattern().type().isPairwise()
                    && test.pattern().scopeOrAny() == PatternSpec.Scope.Any
                    && test.load() == null);
  }

  /** A pair that was low only once may have been so under a load that few nodes cannot repeat. */
  private static boolean showsByItself(PairResult row, Finding failure) {
    return !row.client().node().equals(row.server().node())
        && (row.samples().size() > 1
            || row.grade() == Grade.Failed
            || failure.reason().equals(Reason.BelowExpectation.name()));
  }
}

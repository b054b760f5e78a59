package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.InMemoryRunStore;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.select.ExclusionFindings;
import io.rdmabench.analysis.select.HostSelection;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.output.ProgressLine;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.results.Report;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a benchmark or an inspection on many hosts, with the operator's state machine and judge. */
public final class RemoteRun {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);

  private final RemoteHosts hosts;
  private final RunRequest request;
  private final Signals signals;
  private final ProgressLine progress;
  private final Instant startedAt = Instant.now();
  private Duration lldpWait = Duration.ZERO;

  public RemoteRun(RemoteHosts hosts, RunRequest request, Signals signals, PrintWriter err) {
    this.hosts = hosts;
    this.request = request;
    this.signals = signals;
    progress = new ProgressLine(err, Terminal.ERR.canRedraw());
  }

  /** Has an inspection wait so long for each host to hear its Ethernet switches. */
  public RemoteRun waitingForLldp(Duration limit) {
    lldpWait = limit;
    return this;
  }

  /**
   * Returns when the runners have been told to exit. Peers call each other on this interface, if
   * one is named.
   */
  public Report run(@Nullable String controlInterface) throws InterruptedException {
    Plan asked = plan(List.of());
    Selection selection = HostSelection.select(asked, hosts.labels());
    noteWhatIsNotUsed(asked, selection);
    var ended = new CompletableFuture<Boolean>();
    // After a signal, each wait for a host has its own limit. The limit on writing starts after
    // them.
    try (var _ = signals.whenReceived(ended::join)) {
      signals.intercept();
      return measure(selection, task(asked, controlInterface));
    } finally {
      ended.complete(true);
      hosts.dismissAll();
      progress.clear();
    }
  }

  private Report measure(Selection selection, ToRunner.Task task) throws InterruptedException {
    while (true) {
      List<RemoteRunner> started =
          hosts.startAll(
              selection.nodes(), task, signals::received, text -> show(Phase.Starting, 0, text));
      // The tolerances depend on the kind of devices.
      List<Host> ready = hostsOf(started.stream().filter(RemoteRunner::isUp));
      Plan plan = HostSelection.naming(plan(ready), selection);
      var busy = new BusyHosts(Fabric.of(plan, ready, selection));
      if (plan.whenBusy() != NodesSpec.WhenBusy.Wait || !waitedUntilFree(started, busy)) {
        var findings = new ArrayList<>(selection.findings());
        findings.addAll(notesOn(started));
        List<RemoteRunner> free =
            dismissBusy(withNeededPeers(plan, selection, started, busy), busy, findings);
        return drive(
            plan,
            new Selection(
                free.stream().map(runner -> runner.node).toList(), selection.groups(), findings),
            new RemoteRunners(hosts, free, busy),
            free.stream().filter(RemoteRunner::isUp).toList());
      }
      // What the runners read of their hosts may be hours old, so new ones take their place.
      hosts.close();
    }
  }

  private Report drive(
      Plan plan, Selection selection, RemoteRunners runners, List<RemoteRunner> ready)
      throws InterruptedException {
    RunCheckpoint first =
        RunCheckpoint.start(Instant.now(), NodeSelection.timeout(plan, selection), selection);
    var store =
        new InMemoryRunStore(first, runners.outcomes, runners.storageOutcomes, hosts.surveys);
    var driver = new RunDriver(runners, store);
    int announced = 0;
    while (true) {
      switch (driver.advance(plan, signals::received)) {
        case Action.Finish(Verdict verdict) -> {
          return request.report(startedAt, verdict, driver.state(), hostsOf(ready.stream()));
        }
        case Action.Wait wait -> {
          RunCheckpoint checkpoint = store.checkpoint();
          List<ExcludedNode> exclusions = checkpoint.exclusions();
          exclusions.stream()
              .skip(announced)
              .forEach(each -> progress.note(ExclusionFindings.of(each).message()));
          announced = exclusions.size();
          progress.noteSuspects(wait.progress());
          long done = runners.outcomes.size() + (long) runners.storageOutcomes.size();
          show(
              Phase.Running,
              (int) Math.min(99, 100 * done / Math.max(1, checkpoint.plannedOutcomes())),
              wait.message());
          hosts.awaitChange(PROGRESS_INTERVAL);
        }
      }
    }
  }

  private Plan plan(List<Host> known) {
    return Planner.plan(request.spec(), Policy.withoutCluster(hosts.peerTimeout, known));
  }

  private ToRunner.Task task(Plan plan, @Nullable String controlInterface) {
    boolean reportsJobs = plan.whenBusy() != NodesSpec.WhenBusy.Run;
    List<String> directories =
        plan.storageTests().stream()
            .flatMap(test -> Stream.ofNullable(test.work().serverDirectory()))
            .toList();
    return plan.isInspectOnly()
        ? new ToRunner.Inspect(reportsJobs, lldpWait.toMillis())
        : new ToRunner.Measure(PeerOptions.newToken(), controlInterface, directories, reportsJobs);
  }

  private void noteWhatIsNotUsed(Plan plan, Selection selection) {
    List<String> unused = selection.findings().stream().map(Finding::node).toList();
    if (!unused.isEmpty()) {
      progress.note("note: The spec leaves out %s.".formatted(Words.list(unused)));
    } else if (plan.nodes().selector() != null
        && hosts.labels().values().stream().allMatch(Map::isEmpty)) {
      progress.note("note: These hosts have no labels, so spec.nodes.selector is not used.");
    }
  }

  /** As in a cluster's queue, this wait has no limit, and does not count against the timeout. */
  private boolean waitedUntilFree(List<RemoteRunner> runners, BusyHosts busy)
      throws InterruptedException {
    for (boolean waited = false; !signals.received(); waited = true) {
      Optional<String> obstacle =
          runners.stream()
              .flatMap(
                  runner ->
                      busy
                          .why(runner)
                          .map(why -> "Waiting for %s. %s.".formatted(runner.node, why))
                          .stream())
              .findFirst();
      if (obstacle.isEmpty()) {
        return waited;
      }
      show(Phase.Queued, 0, obstacle.get());
      hosts.awaitChange(PROGRESS_INTERVAL);
    }
    return false;
  }

  /** Returns the runners in the order of the run, and dismisses the peers that it does not need. */
  private static List<RemoteRunner> withNeededPeers(
      Plan plan, Selection called, List<RemoteRunner> started, BusyHosts busy) {
    Map<String, RemoteRunner> spare =
        new HashMap<>(started.stream().collect(toMap(runner -> runner.node, runner -> runner)));
    Set<String> free =
        started.stream()
            .filter(runner -> runner.isUp() && busy.why(runner).isEmpty())
            .map(runner -> runner.node)
            .collect(toSet());
    List<RemoteRunner> needed =
        HostSelection.withPeersAmong(plan, called, free::contains).stream()
            .map(node -> requireNonNull(spare.remove(node)))
            .toList();
    spare.values().forEach(RemoteRunner::dismiss);
    return needed;
  }

  /** Returns the others, and adds a finding for each that is busy. */
  private static List<RemoteRunner> dismissBusy(
      List<RemoteRunner> runners, BusyHosts busy, List<Finding> findings) {
    var others = new ArrayList<RemoteRunner>();
    for (RemoteRunner runner : runners) {
      Optional<String> why = busy.why(runner);
      if (why.isEmpty()) {
        others.add(runner);
      } else {
        findings.add(
            Reason.NodeBusy.about(
                Subject.node(runner.node),
                "%s was not tested. %s.".formatted(runner.node, why.get()),
                "Use --when-busy Wait, Skip to pass without it, or Run if that job may be"
                    + " slowed."));
        runner.dismiss();
      }
    }
    return others;
  }

  private static List<Finding> notesOn(List<RemoteRunner> runners) {
    return Stream.concat(
            note(
                Reason.LoginOutput,
                runners,
                runner -> runner.loginPrinted,
                nodes -> "The login on %s printed text, which was skipped.".formatted(nodes)),
            note(
                Reason.NotRoot,
                runners,
                runner ->
                    Optional.ofNullable(runner.ready)
                        .filter(not(FromRunner.Ready::root))
                        .isPresent(),
                nodes ->
                    "The runners on %s were not root. They cannot read ACS or the names of pods, nor on most hosts the kernel log."
                        .formatted(nodes)))
        .toList();
  }

  private static Stream<Finding> note(
      Reason reason,
      List<RemoteRunner> runners,
      Predicate<RemoteRunner> applies,
      UnaryOperator<String> message) {
    List<String> nodes =
        runners.stream()
            .filter(RemoteRunner::isUp)
            .filter(applies)
            .map(runner -> runner.node)
            .toList();
    Subject subject = nodes.size() == 1 ? Subject.node(nodes.getFirst()) : Subject.RUN;
    return nodes.isEmpty()
        ? Stream.empty()
        : Stream.of(reason.about(subject, message.apply(Words.list(nodes, 4))));
  }

  private static List<Host> hostsOf(Stream<RemoteRunner> runners) {
    return runners.map(runner -> requireNonNull(runner.ready).host()).toList();
  }

  private void show(Phase phase, int percent, String message) {
    progress.show(phase, percent, message, Duration.between(startedAt, Instant.now()));
  }
}

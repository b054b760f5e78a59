package io.rdmabench.cli.remote;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.select.GoodPeers;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.input.HostList;
import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.output.Rerun;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Launch;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code run} and {@code rerun} do with a list of hosts: measure, print, and exit. */
public record HostsCommand(
    HostOptions options, ReportOutput output, Signals signals, PrintWriter err) {
  /** Measures the hosts that the flags name. */
  public int run(RunRequest request, @Nullable String controlInterface, @Nullable String baseline)
      throws InterruptedException {
    List<ListedHost> listed = options.hosts();
    try (RemoteHosts hosts = options.resolve(listed, options.asksForSlurm())) {
      String baselinePath = baseline == null ? null : Path.of(baseline).toAbsolutePath().toString();
      Report report =
          measure(hosts, request.by(launchOf(hosts, listed, controlInterface, baselinePath)));
      output.write(report, hosts.logs(), FollowUp.of(report.phase(), () -> rerunOf(report)));
      return ExitCode.of(report);
    }
  }

  /** Reaches the hosts as the earlier run did, unless the flags say how. */
  public int rerun(Rerun rerun, @Nullable String name, Launch earlier)
      throws IOException, InterruptedException {
    BenchmarkSpec spec = rerun.spec();
    NodesSpec nodes = requireNonNullElse(spec.nodes(), NodesSpec.EMPTY);
    List<ListedHost> known = options.listsHosts() ? options.hosts() : hostsOf(earlier);
    List<String> required =
        requireNonNullElse(nodes.names(), known.stream().map(ListedHost::name).toList());
    Set<String> wanted =
        Stream.of(required, nodes.ifFreeOrNone(), nodes.peersOrNone())
            .flatMap(List::stream)
            .collect(toCollection(HashSet::new));
    boolean slurm = options.asksForSlurm() || (earlier.slurm() != null && !options.listsHosts());
    if (slurm) {
      Set<String> job = HostOptions.job().nodes().stream().map(ListedHost::name).collect(toSet());
      if (job.isEmpty()) {
        return inNewJob(spec, required, known, earlier);
      } else if (!job.containsAll(required)) {
        throw new InvalidInputException(
            "This Slurm job lacks %s. Run the command outside any job, and it asks Slurm for the nodes that it needs."
                .formatted(Words.list(required.stream().filter(not(job::contains)).toList())));
      }
      wanted.retainAll(job);
    }
    List<ListedHost> called =
        known.stream()
            .filter(host -> wanted.contains(host.name()))
            .map(host -> slurm ? new ListedHost(host.name(), null, host.labels()) : host)
            .toList();
    String baseline = rerun.needsBaseline() ? earlier.baseline() : null;
    RunRequest request = new RunRequest(name, spec).withBaseline(baseline);
    try (RemoteHosts hosts = options.resolve(called, slurm)) {
      rerun.announce(err);
      Report report =
          measure(hosts, request.by(launchOf(hosts, known, earlier.controlInterface(), baseline)));
      Rerun.Ending ending = rerun.after(report, () -> rerunOf(report), output.shell().asTyped());
      output.write(ending.report(), hosts.logs(), ending.next());
      return ExitCode.of(ending.report());
    }
  }

  private Report measure(RemoteHosts hosts, RunRequest request) throws InterruptedException {
    return new RemoteRun(hosts, request, signals, err)
        .run(requireNonNull(request.launch()).controlInterface());
  }

  /** The job waits for the nodes under test, and for no other that it can do without. */
  private int inNewJob(
      BenchmarkSpec spec, List<String> required, List<ListedHost> known, Launch earlier)
      throws IOException, InterruptedException {
    Plan plan = Planner.plan(spec, Policy.DEFAULT);
    Set<String> idle = SlurmAllocation.idleNodes();
    var tested = new ArrayList<>(required);
    plan.nodes().ifFreeOrNone().stream().filter(idle::contains).forEach(tested::add);
    String label = requireNonNullElse(plan.nodes().topologyLabel(), "");
    Map<String, String> groups =
        known.stream()
            .collect(toMap(ListedHost::name, host -> host.labels().getOrDefault(label, "")));
    List<String> peers =
        plan.nodes().peersOrNone().stream()
            .sorted(comparing(peer -> !idle.contains(peer)))
            .toList();
    List<String> nodes =
        new GoodPeers(plan)
            .around(tested, peers, node -> groups.getOrDefault(node, "")).stream()
                // Only listed names have been checked to be plain.
                .filter(groups::containsKey)
                .toList();
    err.println(
        "Asking Slurm for %s. A node that is drained must be resumed first."
            .formatted(Words.list(nodes)));
    return SlurmAllocation.runAgainOn(
        nodes, requireNonNullElse(earlier.slurm(), Map.of()), output.shell().arguments(), signals);
  }

  /** If no report can be kept or rerun, the same command does it, by measuring everything again. */
  private String rerunOf(Report report) {
    return Optional.of(report)
        .filter(_ -> !Rerun.overwritesDisk(requireNonNull(report.benchmark()).spec()))
        .flatMap(output::saved)
        .map(
            file ->
                output
                    .shell()
                    .repeating(
                        List.of("rerun", file.toString(), "--failed"), HostOptions.TO_REPEAT))
        .orElseGet(output.shell()::asTyped);
  }

  private static Launch launchOf(
      RemoteHosts hosts,
      List<ListedHost> all,
      @Nullable String controlInterface,
      @Nullable String baseline) {
    return new Launch(
        all.stream().map(ListedHost::line).toList(),
        hosts.usesSlurm ? SlurmAllocation.options() : null,
        controlInterface,
        baseline);
  }

  private static List<ListedHost> hostsOf(Launch launch) {
    var list = new HostList();
    launch.hosts().forEach(line -> list.add("The report's benchmark.launch.hosts", line));
    return list.hosts();
  }
}

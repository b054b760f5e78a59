package io.rdmabench.cli.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.cli.input.PerftestFlags;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.perftest.PerftestLine;
import io.rdmabench.cli.remote.HostOptions;
import io.rdmabench.cli.remote.HostsCommand;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.perftest.PerftestClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures many hosts, or this host against itself or against one other, with no cluster. */
@Command(
    name = "run",
    abbreviateSynopsis = true,
    preprocessor = RunCommand.PerftestReader.class,
    description =
        "Measures many hosts over ssh or Slurm, or this host against itself, or against one that"
            + " runs rdmabench serve or perftest.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  rdmabench run --hosts 'gpu-[01-64]'",
      "  salloc -N 64 --exclusive rdmabench run --slurm -f spec.yaml --output-file fabric.html",
      "  rdmabench run -f examples/rdmabenchmark.yaml --loopback",
      "  RDMABENCH_TOKEN=... rdmabench run write-bw --peer gpu-2 -s 64K -q 8",
      "  rdmabench run all-reduce --slurm --use_cuda",
      "  rdmabench run burn-in --hostfile hosts -D 8h --max-errors 0",
      "  rdmabench run ib_write_bw -d mlx5_0 -F --report_gbits -q 4 gpu-2",
      "  rdmabench run read-bw --peer filer-1 --perftest -s 1M -q 4",
      "  rdmabench run --directory /mnt/scratch"
    })
public final class RunCommand extends Subcommand {
  private final Signals signals;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "TEST",
      description = {
        "In place of a file: write-bw, read-bw, send-bw, write-lat and so on, tcp-bw, tcp-lat,"
            + " all-to-all, all-reduce, latency-under-load or burn-in. Commas join several.",
        "A perftest line can be pasted from its program's name on, such as ib_write_bw."
      })
  private @Nullable String test;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "HOST",
      description =
          "The same as --peer. After a perftest program, and with no RDMABENCH_TOKEN, it implies"
              + " --perftest.")
  private @Nullable String peerWord;

  @Option(
      names = {"-f", "--file", "--filename"},
      paramLabel = "FILE",
      description = "An RdmaBenchmark as YAML or JSON; - reads standard input.")
  private @Nullable String file;

  @Option(
      names = "--peer",
      paramLabel = "HOST[:PORT]",
      description =
          "The other host, which runs rdmabench serve. RDMABENCH_TOKEN must hold the token that it"
              + " printed.")
  private @Nullable String peerFlag;

  @Option(
      names = "--reversed",
      description = "In a TEST with a peer, the peer posts, and not this host.")
  private boolean reversed;

  @Option(names = "--loopback", description = "Measures each port against itself.")
  private boolean loopback;

  @Option(
      names = "--directory",
      paramLabel = "DIRECTORY",
      description =
          "Measures the storage behind this directory with fio, and proves that RDMA carries it."
              + " With --peer, that host is taken for its server.")
  private @Nullable Path directory;

  @Option(
      names = "--perftest",
      description =
          "The peer runs a stock ib_write_bw or ib_read_bw, on port "
              + PerftestClient.DEFAULT_PORT
              + " and with no token.")
  private boolean perftest;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description = "A saved report to compare with. A drop since then is a finding.")
  private @Nullable String baseline;

  @Option(
      names = "--when-busy",
      paramLabel = "ACTION",
      description =
          "With many hosts, what to do about one where another job holds queue pairs: Skip, Wait or"
              + " Run. Default: it is left alone, and the run is no pass.")
  private NodesSpec.@Nullable WhenBusy whenBusy;

  @Option(
      names = "--control-interface",
      paramLabel = "NAME",
      description =
          "With many hosts, the network interface on which they call each other. Default: the one"
              + " that ssh arrives on, or that has the host's name.")
  private @Nullable String controlInterface;

  @Option(
      names = "--no-switches",
      description =
          "Neither queries InfiniBand switches nor probes RoCE routers, as askSwitches: false in a"
              + " file.")
  private boolean noSwitches;

  @Mixin private final ReportOutput output = new ReportOutput();

  @Mixin private final HostOptions hostOptions = new HostOptions();

  @Mixin private final PerftestFlags perftestFlags = new PerftestFlags();

  /** The name that the file gives its resource. */
  private @Nullable String name;

  private PerftestLine line = PerftestLine.EMPTY;
  private @Nullable PeerChoice peer;

  /** Turns perftest's flags into ours, before picocli parses them. */
  static final class PerftestReader implements CommandLine.IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // The interface asks for a Stack.
    public boolean preprocess(
        Stack<String> words,
        CommandSpec command,
        @Nullable ArgSpec unused,
        Map<String, Object> info) {
      PerftestLine line =
          PerftestLine.read(words.reversed(), command.optionsMap(), () -> ThisHost.read().ports());
      ((RunCommand) command.userObject()).line = line;
      words.clear();
      if (line.refusal() == null) {
        words.addAll(line.arguments().reversed());
      }
      return false;
    }
  }

  public RunCommand(Signals signals) {
    this.signals = signals;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (line.refusal() != null) {
      throw new InvalidInputException(line.refusal());
    }
    try {
      peer = PeerChoice.of(peerFlag, peerWord, perftest, line);
      return hostOptions.isGiven() ? measureHosts() : measure();
    } catch (InvalidInputException e) {
      throw test == null ? e : e.mapPaths(PerftestFlags::shortPath);
    }
  }

  private int measureHosts() throws InterruptedException {
    if (peer != null || perftest) {
      throw new InvalidInputException(
          peerWord == null
              ? "--peer and --perftest are for two hosts. With a list of hosts, leave them out."
              : "\"%s\" names one other host. With a list of hosts, leave it out."
                  .formatted(peerWord));
    }
    BenchmarkSpec spec =
        withHostFlags(
            test == null && file == null && directory == null && perftestFlags.isEmpty()
                ? BenchmarkSpec.EMPTY
                : spec());
    HostPlacement.checkStorage(
        Planner.plan(spec, Policy.DEFAULT), storage -> storage.serverNode() != null);
    output.check();
    if (spec.baseline() != null && baseline == null) {
      throw new InvalidInputException(
          "spec.baseline",
          "it names a benchmark in a cluster. Name a saved report with --baseline FILE, or remove"
              + " it.");
    }
    RunRequest request = request(spec);
    return new HostsCommand(hostOptions, output, signals, err())
        .run(request, controlInterface, baseline);
  }

  /** Puts --when-busy and --loopback into the spec, so that the report shows what was run. */
  private BenchmarkSpec withHostFlags(BenchmarkSpec given) {
    ObjectNode spec = Json.MAPPER.valueToTree(given);
    if (whenBusy != null) {
      spec.withObjectProperty("nodes").put("whenBusy", whenBusy.name());
    }
    if (loopback) {
      HostPlacement.checkLoopback(given);
      spec.set("pattern", Json.MAPPER.valueToTree(PatternSpec.LOOPBACK));
      spec.path("tests").forEach(each -> ((ObjectNode) each).remove("pattern"));
    }
    return Json.MAPPER.convertValue(spec, BenchmarkSpec.class);
  }

  private RunRequest request(BenchmarkSpec spec) {
    line.notes().forEach(note -> log("note: " + note));
    ObjectNode fields = Json.MAPPER.valueToTree(spec);
    return new RunRequest(
            name,
            noSwitches
                ? Json.MAPPER.convertValue(fields.put("askSwitches", false), BenchmarkSpec.class)
                : spec)
        .withBaseline(baseline);
  }

  private int measure() {
    if (whenBusy != null || controlInterface != null) {
      throw new InvalidInputException(
          "--when-busy and --control-interface need --hosts, --hostfile or --slurm.");
    }
    BenchmarkSpec spec = spec();
    if (line.pasted() && peer == null && !loopback) {
      throw PeerChoice.serverLine(line);
    }
    // Storage tests need neither flag, since they are measured against their own server.
    if (peer != null ? loopback : !loopback && !SpecTests.of(spec).isEmpty()) {
      throw new InvalidInputException(
          "Say what to measure against: either --peer HOST or --loopback, or many hosts with"
              + " --hosts.");
    }

    if (loopback) {
      HostPlacement.checkLoopback(spec);
    }
    // The spec is validated before any wait for the peer.
    Plan asked = Planner.plan(spec, Policy.withoutCluster(hostOptions.peerTimeout(), List.of()));
    output.check();
    HostPlacement.checkStorage(asked, _ -> peer != null);
    if (peer != null) {
      peer.check(asked, direction(spec), line);
    }

    noteWhatIsIgnored(spec, asked);

    Report report = report(request(spec), asked);
    output.write(report, List.of(), FollowUp.of(report.phase(), output.shell()::asTyped));
    return ExitCode.of(report);
  }

  private void noteWhatIsIgnored(BenchmarkSpec spec, Plan asked) {
    if ((spec.baseline() != null && baseline == null) || spec.ttlAfterFinished() != null) {
      log(
          "note: spec.baseline and spec.ttlAfterFinished are for a cluster, and this run ignores"
              + " them. To compare with a saved report, use --baseline.");
    }
    if (asked.nodes().names() != null
        || asked.nodes().selector() != null
        || asked.nodes().minCount() != null) {
      log(
          "note: spec.nodes is for a cluster. This run measures "
              + (peer == null
                  ? "this host alone."
                  : "this host and " + peer.address().host() + "."));
    }
  }

  private Report report(RunRequest request, Plan asked) {
    signals.intercept();
    try (LocalHosts hosts = hosts(asked)) {
      Policy policy = Policy.withoutCluster(hostOptions.peerTimeout(), hosts.all());
      Plan plan =
          HostPlacement.on(
              hosts.names(), Planner.plan(request.spec(), policy), direction(request.spec()));
      return new LocalRun(plan, hosts, signals, this::log).run(request);
    } catch (MeasurementException | IllegalStateException failure) {
      // A signal causes either: it closes the connection, and then the JVM refuses new hooks.
      if (signals.received()) {
        return request.unmeasured(Verdict.unmeasured(List.of(), /* cancelled= */ true));
      }
      MeasurementException known = MeasurementException.from(failure);
      Finding finding =
          known.kind().reason().about(Subject.RUN, known.getMessage(), known.remedy());
      return request.unmeasured(Verdict.unmeasured(List.of(finding), /* cancelled= */ false));
    }
  }

  /** A TEST goes one way, as in perftest, unless it has a pattern. */
  private HostPlacement.Direction direction(BenchmarkSpec spec) {
    if (test == null || SpecTests.of(spec).stream().anyMatch(each -> each.pattern() != null)) {
      return HostPlacement.Direction.AS_PLANNED;
    }
    return reversed ? HostPlacement.Direction.FROM_PEER : HostPlacement.Direction.TO_PEER;
  }

  private LocalHosts hosts(Plan plan) {
    if (peer == null) {
      return RunnerHosts.loopback(ThisHost.read(), plan.policy().peerTimeout());
    }
    ControlAddress address = peer.address();
    if (peer.perftest()) {
      if (peer.assumed()) {
        log("note: RDMABENCH_TOKEN is not set, so the peer is taken for a perftest server.");
      }
      return PerftestHosts.of(plan, address, line.serverFlags(), this::log);
    }
    var control = new ControlConfig(PeerOptions.requiredToken(), plan.policy().peerTimeout());
    log("Calling %s, where rdmabench serve must be running.".formatted(address.label()));
    return RunnerHosts.withPeer(address, control, signals);
  }

  private BenchmarkSpec spec() {
    if (directory == null) {
      return specOfTestOrFile();
    } else if (test != null || file != null || perftest || reversed || !perftestFlags.isEmpty()) {
      throw new InvalidInputException(
          "--directory runs the default profiles, and takes no test, file or settings. To choose"
              + " them, write storageTests in a file.");
    }
    var target = new TargetSpec.Directory(directory.toAbsolutePath().toString());
    var fields = Map.of("storageTests", List.of(Map.of("directory", target)));
    return Json.MAPPER.convertValue(fields, BenchmarkSpec.class);
  }

  private BenchmarkSpec specOfTestOrFile() {
    if (perftest && (loopback || file != null)) {
      throw new InvalidInputException(
          "--perftest runs one test against a server, so it cannot go with %s. Write it like: rdmabench run write-bw --peer HOST --perftest"
              .formatted(loopback ? "--loopback" : "-f"));
    } else if (test != null && file == null) {
      return specOfTest(test);
    } else if (test != null || file == null) {
      throw new InvalidInputException(
          "Say what to measure: either -f FILE, a test such as write-bw, or --directory.");
    } else if (!perftestFlags.isEmpty() || reversed) {
      throw new InvalidInputException(
          "A file holds its own settings, so flags such as -s and -d cannot go with -f. Put them in"
              + " the file.");
    }
    RdmaBenchmark resource = InputFiles.resource(file);
    name = resource.getMetadata() == null ? null : resource.getMetadata().getName();
    return resource.specOrEmpty();
  }

  private BenchmarkSpec specOfTest(String names) {
    if (peer != null && peer.perftest()) {
      // ib_write_bw's memory cannot be read back, and ib_read_bw's holds random bytes.
      perftestFlags.noVerify(true);
    }
    BenchmarkSpec spec = perftestFlags.spec(names, loopback);
    if (loopback && perftestFlags.choosesPattern()) {
      throw new InvalidInputException(
          "--loopback is a pattern of its own. Leave it or --pattern out.");
    }
    boolean oneWay = peer != null && direction(spec) != HostPlacement.Direction.AS_PLANNED;
    if (reversed && !oneWay && !line.pasted()) {
      throw new InvalidInputException(
          "--reversed is for a test that goes one way to a peer, and this run has both directions"
              + " already. Leave it out.");
    }
    return spec;
  }
}

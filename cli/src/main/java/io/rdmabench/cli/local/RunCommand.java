package io.rdmabench.cli.local;

import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.input.PerftestFlags;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.perftest.PerftestClient;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures this host against itself or against one other, with no cluster. */
@Command(
    name = "run",
    abbreviateSynopsis = true,
    description =
        "Measures this host against itself, or against one that runs rdmabench serve or perftest.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  rdmabench run -f examples/rdmabenchmark.yaml --loopback",
      "  RDMABENCH_TOKEN=... rdmabench run write-bw --peer gpu-2 -s 64K -q 8",
      "  rdmabench run read-bw --peer filer-1 --perftest -s 1M -q 4",
      "  rdmabench run --directory /mnt/scratch"
    })
public final class RunCommand extends Subcommand {
  private final Signals signals;

  @Parameters(
      arity = "0..1",
      paramLabel = "TEST",
      description =
          "write-bw, read-bw, send-bw, write-lat, read-lat, send-lat and so on, in place of a"
              + " file.")
  private @Nullable String test;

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
  private @Nullable String peer;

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

  @Mixin private final ReportOutput output = new ReportOutput();

  @Mixin private final PeerOptions peerOptions = new PeerOptions();

  @Mixin private final PerftestFlags perftestFlags = new PerftestFlags();

  /** The name that the file gives its resource. */
  private @Nullable String name;

  public RunCommand(Signals signals) {
    this.signals = signals;
  }

  @Override
  public Integer call() {
    try {
      return measure();
    } catch (InvalidInputException e) {
      throw test == null ? e : e.mapPaths(PerftestFlags::shortPath);
    }
  }

  private int measure() {
    BenchmarkSpec spec = spec();
    // Storage tests need neither flag, since they are measured against their own server.
    if (peer != null ? loopback : !loopback && !SpecTests.of(spec).isEmpty()) {
      throw new InvalidInputException(
          "Say what to measure against: either --peer HOST or --loopback.");
    }

    // The spec is validated before any wait for the peer.
    Plan asked = Planner.plan(spec, Policy.withoutCluster(peerOptions.timeout(), List.of()));
    output.check();
    HostPlacement.checkStorage(asked, peer != null);

    if (spec.baseline() != null || spec.ttlAfterFinished() != null) {
      log(
          "note: spec.baseline and spec.ttlAfterFinished are for a cluster, and this run ignores"
              + " them. To compare two reports, use rdmabench compare.");
    }
    if (asked.nodes().names() != null
        || asked.nodes().selector() != null
        || asked.nodes().minCount() != null) {
      log(
          "note: spec.nodes is for a cluster. This run measures "
              + (peer == null ? "this host alone." : "this host and " + peer + "."));
    }
    Report report = report(spec, asked);
    output.write(report);
    return ExitCode.of(report);
  }

  private Report report(BenchmarkSpec spec, Plan asked) {
    signals.intercept();
    try (LocalHosts hosts = hosts(asked)) {
      Policy policy = Policy.withoutCluster(peerOptions.timeout(), hosts.all());
      Plan plan =
          HostPlacement.on(hosts.names(), Planner.plan(spec, policy), /* oneWay= */ test != null);
      return new LocalRun(plan, hosts, signals, this::log).run(name, spec);
    } catch (MeasurementException | IllegalStateException failure) {
      // A signal causes either: it closes the connection, and then the JVM refuses new hooks.
      if (signals.received()) {
        return unmeasured(spec, Verdict.unmeasured(List.of(), /* cancelled= */ true));
      }
      MeasurementException known = MeasurementException.from(failure);
      Finding finding =
          known.kind().reason().about(Subject.RUN, known.getMessage(), known.remedy());
      return unmeasured(spec, Verdict.unmeasured(List.of(finding), /* cancelled= */ false));
    }
  }

  private Report unmeasured(BenchmarkSpec spec, Verdict verdict) {
    return Reports.of(
        new Report.Benchmark(name, null, null, Instant.now(), spec), verdict, List.of(), List.of());
  }

  private LocalHosts hosts(Plan plan) {
    if (peer == null) {
      return RunnerHosts.loopback(ThisHost.read(), plan.policy().peerTimeout());
    }
    if (perftest) {
      return PerftestHosts.of(
          plan, FlagValues.address(peer, PerftestClient.DEFAULT_PORT), this::log);
    }
    ControlAddress address = FlagValues.address(peer, PeerOptions.DEFAULT_PORT);
    var control = new ControlConfig(PeerOptions.requiredToken(), plan.policy().peerTimeout());
    log("Calling %s, where rdmabench serve must be running.".formatted(address.label()));
    return RunnerHosts.withPeer(address, control, signals);
  }

  private BenchmarkSpec spec() {
    if (directory == null) {
      return specOfTestOrFile();
    } else if (test != null || file != null || perftest || !perftestFlags.isEmpty()) {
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
      if (perftest) {
        // ib_write_bw's memory cannot be read back, and ib_read_bw's holds random bytes.
        perftestFlags.noVerify(true);
      }
      return perftestFlags.spec(test);
    } else if (test != null || file == null) {
      throw new InvalidInputException(
          "Say what to measure: either -f FILE, a test such as write-bw, or --directory.");
    } else if (!perftestFlags.isEmpty()) {
      throw new InvalidInputException(
          "A file holds its own settings, so flags such as -s and -d cannot go with -f. Put them in"
              + " the file.");
    }
    RdmaBenchmark resource = InputFiles.resource(file);
    name = resource.getMetadata() == null ? null : resource.getMetadata().getName();
    return resource.specOrEmpty();
  }
}

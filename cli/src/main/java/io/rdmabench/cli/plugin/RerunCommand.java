package io.rdmabench.cli.plugin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.output.Rerun;
import io.rdmabench.cli.remote.HostOptions;
import io.rdmabench.cli.remote.HostsCommand;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Launch;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Runs a benchmark again, or only what failed in it: in its cluster, or on the hosts of a saved
 * report.
 */
@Command(
    name = "rerun",
    abbreviateSynopsis = true,
    description = {
      "Runs a benchmark again under a new name, as submit does. The first keeps its results.",
      "A saved report of a run over ssh or Slurm is run again on its hosts."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ${ROOT-COMMAND-NAME} rerun fabric --failed",
      "  ${ROOT-COMMAND-NAME} rerun fabric.json --failed",
      "  ${ROOT-COMMAND-NAME} compare fabric fabric-rerun-1"
    })
public final class RerunCommand extends StartingCommand {
  private final Signals signals;

  @Parameters(
      arity = "0..1",
      paramLabel = "BENCHMARK",
      description =
          "The benchmark to repeat, or a saved report: a path with a slash, or a file called"
              + " *.json, *.gz or *.zip.")
  private @Nullable String original;

  @Option(
      names = {"-f", "--file", "--filename"},
      paramLabel = "FILE",
      description = "A saved report, in place of BENCHMARK.")
  private @Nullable String file;

  @Option(
      names = "--failed",
      description =
          "Measures only what failed or was not covered, against nodes that were good, and says"
              + " what is fixed.")
  private boolean failedOnly;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "The new one's name. Default: BENCHMARK-rerun-1, or the next number that is free.")
  private @Nullable String name;

  @Mixin private final HostOptions hostOptions = new HostOptions();

  public RerunCommand(Signals signals) {
    this.signals = signals;
  }

  @Override
  int execute() throws IOException, InterruptedException {
    output.check();
    if (name != null) {
      name = FlagValues.name(name);
    }
    if ((original == null) == (file == null)) {
      throw new InvalidInputException(
          "Say what to run again: either a benchmark's name, or a saved report.");
    }
    String given = requireNonNull(original == null ? file : original);
    return file != null || InputFiles.namesFile(given)
        ? fromFile(given)
        : fromCluster(benchmarks().require(given));
  }

  private int fromCluster(RdmaBenchmark earlier) throws InterruptedException {
    if (hostOptions.isGiven()) {
      throw new InvalidInputException(
          "%1$s is a benchmark in the cluster, and runs there. To reach its nodes with --hosts or --slurm, save it first: kubectl rdmabench report %1$s --output-file %1$s.json"
              .formatted(earlier.name()));
    }
    BenchmarkSpec spec = benchmarks().wholeSpecOf(earlier);
    return failedOnly
        ? inCluster(
            earlier.getMetadata(),
            planned(new ReportFetcher(client(), earlier).run(), earlier.phase(), this::isInCluster))
        : follow(benchmarks().repeat(earlier.getMetadata(), spec, name), null);
  }

  private int fromFile(String path) throws IOException, InterruptedException {
    Report report = InputFiles.measuredReport(path);
    Report.Benchmark run = report.benchmark();
    if (run == null || (run.uid() == null && run.launch() == null && !hostOptions.isGiven())) {
      throw new InvalidInputException(
          "%s is not from a cluster, nor from rdmabench run on a list of hosts. Repeat the command that made it%s."
              .formatted(path, run == null ? "" : ", or name the hosts with --hosts"));
    }
    if (Rerun.overwritesDisk(run.spec())) {
      throw new InvalidInputException(
          "%s is of a run that overwrites a disk, which is not done on the word of a report. Start it again from its own file."
              .formatted(path));
    }
    boolean isOfCluster = run.launch() == null && !hostOptions.isGiven();
    Rerun rerun =
        planned(
            ComparedRun.of(path, report),
            report.phase(),
            isOfCluster ? this::isInCluster : _ -> true);
    if (rerun.isEmpty()) {
      return nothingLeft(rerun);
    } else if (isOfCluster) {
      // The benchmark itself knows its schedule, whose baselines the rerun may need.
      return inCluster(
          benchmarks()
              .find(requireNonNull(run.name()))
              .map(RdmaBenchmark::getMetadata)
              .filter(found -> found.getUid().equals(run.uid()))
              .orElseGet(() -> new ObjectMetaBuilder().withName(run.name()).build()),
          rerun);
    } else if (limitsWaiting()) {
      throw new InvalidInputException(
          "--no-wait and --timeout are for a cluster. With hosts, leave them out.");
    }
    Launch launch =
        requireNonNullElse(
            run.launch(),
            new Launch(report.hosts().stream().map(Host::node).toList(), null, null, null));
    return new HostsCommand(hostOptions, output, signals, err())
        .rerun(rerun, name == null ? run.name() : name, launch);
  }

  private int inCluster(ObjectMeta earlier, Rerun rerun) throws InterruptedException {
    if (rerun.isEmpty()) {
      return nothingLeft(rerun);
    }
    rerun.announce(err());
    return follow(benchmarks().repeat(earlier, rerun.spec(), name), rerun);
  }

  private int nothingLeft(Rerun rerun) {
    log(
        "%s passed, and skipped no busy or cordoned node, so there is nothing to measure again."
            .formatted(rerun.earlier().name()));
    return ExitCode.OK;
  }

  /** A submitter need not have the right to read nodes. */
  private boolean isInCluster(String node) {
    try {
      return !StringFormat.NAME.matches(node) || client().nodes().withName(node).get() != null;
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw e;
      }
      return true;
    }
  }

  private Rerun planned(ComparedRun earlier, Phase phase, Predicate<String> exists) {
    if (failedOnly && !phase.isFinal()) {
      throw new InvalidInputException(
          "%s has not ended, so what fails is not known yet. Wait for its verdict, or cancel it."
              .formatted(earlier.name()));
    }
    return Rerun.of(earlier, phase, failedOnly, exists);
  }
}

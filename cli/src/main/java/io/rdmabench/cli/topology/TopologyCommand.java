package io.rdmabench.cli.topology;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.cabling.PlannedCable;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.TopologyVerdict;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.dump.Dump;
import io.rdmabench.cli.output.OutputFile;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.report.findings.FollowUp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Shows a fabric's switches and cables, and checks them with no traffic. */
@Command(
    name = "topology",
    abbreviateSynopsis = true,
    description =
        "Shows the switches and cables of a fabric, and checks its links, uplinks, rails and error"
            + " counters. It only asks: it sends no traffic, and changes nothing.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sudo rdmabench topology",
      "  rdmabench topology --from ibnetdiscover.txt --output-file fabric.html",
      "  rdmabench topology --hosts 'root@gpu-[01-64]'",
      "  sudo rdmabench topology --write-plan cabling.csv",
      "  sudo rdmabench topology --plan cabling.csv"
    })
public final class TopologyCommand extends Subcommand {
  @Option(
      names = "--from",
      paramLabel = "FILE",
      description =
          "Reads the saved output of ibnetdiscover, ibnetdiscover --ports or iblinkinfo, of up to "
              + Dump.MAX_MIB
              + " MiB, or a report in JSON. It may be gzipped, and - is standard input.")
  private @Nullable String from;

  @Option(
      names = "--plan",
      paramLabel = "FILE",
      description =
          "Lists what differs from this cabling plan: CSV of up to "
              + PlanFile.MAX_MIB
              + " MiB, with columns such as node,port,peer,peerPort.")
  private @Nullable String planFile;

  @Option(
      names = "--write-plan",
      paramLabel = "FILE",
      description = "Also saves the cables that were seen, as a plan.")
  private @Nullable Path newPlan;

  @Mixin private final LiveTopology live = new LiveTopology();

  @Mixin private final ReportOutput output = new ReportOutput();

  @Spec private @Nullable CommandSpec flags;

  private final Signals signals;

  public TopologyCommand(Signals signals) {
    this.signals = signals;
  }

  @Override
  public Integer call() throws InterruptedException {
    checkFlags();
    List<PlannedCable> plan = planFile == null ? List.of() : PlanFile.read(planFile);
    SeenFabric seen = from == null ? live.survey(signals, err()) : SavedTopology.read(from);
    Topology topology = seen.topology();
    var findings = new ArrayList<>(seen.findings());
    findings.addAll(
        plan.isEmpty() || topology.isEmpty()
            ? CablingChecks.of(topology, _ -> true, seen.counted())
            : CablingChecks.against(plan, topology, seen.counted()));
    Report report =
        Reports.of(null, TopologyVerdict.of(topology, findings), List.of(), List.of())
            .withTopology(topology)
            .measuredBy(version());
    output.write(report, List.of(), FollowUp.NONE);
    if (newPlan != null && !topology.isEmpty()) {
      savePlan(topology, newPlan);
    }
    return ExitCode.of(report.phase());
  }

  private void checkFlags() {
    output.check();
    CommandSpec command = Objects.requireNonNull(flags);
    for (OptionSpec flag : Objects.requireNonNull(command.mixins().get("live")).options()) {
      if (from != null
          && command.commandLine().getParseResult().hasMatchedOption(flag.longestName())) {
        throw new InvalidInputException(
            "%s is for asking a fabric, and --from reads a saved one. Leave one of them out."
                .formatted(flag.longestName()));
      }
    }
    if ("-".equals(from) && "-".equals(planFile)) {
      throw new InvalidInputException(
          "--from and --plan cannot both read standard input. Name a file for one of them.");
    }
    if (newPlan != null) {
      new OutputFile(newPlan).checkAs("--write-plan");
      if (Stream.of(from, planFile).anyMatch(this::isNewPlan)) {
        throw new InvalidInputException(
            "--write-plan would replace %s, which is being read. Name another file."
                .formatted(newPlan));
      }
    }
  }

  private boolean isNewPlan(@Nullable String input) {
    try {
      return input != null && newPlan != null && Files.isSameFile(Path.of(input), newPlan);
    } catch (IOException noSuchFile) {
      return false;
    }
  }

  private static void savePlan(Topology topology, Path file) {
    try {
      new OutputFile(file).write(out -> PlanFile.write(topology, out));
    } catch (IOException e) {
      throw new CommandException(
          "The plan could not be written to %s: %s.".formatted(file, OutputFile.reason(e)));
    }
  }
}

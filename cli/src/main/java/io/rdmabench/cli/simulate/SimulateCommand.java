package io.rdmabench.cli.simulate;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.output.Rerun;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what a report looks like, with no root, card or cluster. */
@Command(
    name = "simulate",
    abbreviateSynopsis = true,
    description =
        "Runs the real planner, judge and report on a made-up fabric with a few faults. It needs no"
            + " card, and measures nothing.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  rdmabench simulate",
      "  rdmabench simulate --repaired",
      "  rdmabench simulate --nodes 1024 --output-file simulated.html"
    })
public final class SimulateCommand extends Subcommand {
  private static final int MIN_NODES = 4;
  private static final int MAX_NODES = 1024;
  private static final int MAX_RAILS = 8;

  @Option(
      names = "--nodes",
      paramLabel = "COUNT",
      description = "How many nodes the fabric has. Default: ${DEFAULT-VALUE}.")
  private int nodes = 64;

  @Option(
      names = "--rails",
      paramLabel = "COUNT",
      description = "How many cards each node has. Default: ${DEFAULT-VALUE}.")
  private int rails = MAX_RAILS;

  @Option(names = "--healthy", description = "Leaves the faults out.")
  private boolean healthy;

  @Option(
      names = "--repaired",
      description = "Shows what rerun --failed says once the faults have been repaired.")
  private boolean repaired;

  @Mixin private final ReportOutput output = new ReportOutput();

  @Override
  public Integer call() {
    requireWithin("--nodes", nodes, MIN_NODES, MAX_NODES);
    requireWithin("--rails", rails, 1, MAX_RAILS);
    if (healthy && repaired) {
      throw new InvalidInputException(
          "A healthy fabric needs no repair. Leave --healthy or --repaired out.");
    }
    output.check();
    String again =
        output.shell().repeating(List.of("simulate", "--repaired"), List.of("--nodes", "--rails"));
    Report first = MadeUpRun.of(new MadeUpFabric(nodes, rails, healthy), BenchmarkSpec.EMPTY);
    if (!repaired) {
      output.write(first, List.of(), FollowUp.of(first.phase(), () -> again));
      return ExitCode.of(first);
    }
    Rerun rerun =
        Rerun.of(
            ComparedRun.of("the simulated run", first),
            first.phase(),
            /* failedOnly= */ true,
            _ -> true);
    Report second = MadeUpRun.of(new MadeUpFabric(nodes, rails, /* healthy= */ true), rerun.spec());
    Rerun.Ending ending = rerun.after(second, () -> again, again);
    output.write(ending.report(), List.of(), ending.next());
    return ExitCode.of(ending.report());
  }

  private static void requireWithin(String flag, int value, int min, int max) {
    if (value < min || value > max) {
      throw new InvalidInputException(
          flag, "%d is out of range. Use %d to %d.".formatted(value, min, max));
    }
  }
}

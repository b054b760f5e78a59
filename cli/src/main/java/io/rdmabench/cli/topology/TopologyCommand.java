package io.rdmabench.cli.topology;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.TopologyVerdict;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.dump.Dump;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a fabric's switches and cables, and checks them with no traffic. */
@Command(
    name = "topology",
    abbreviateSynopsis = true,
    description =
        "Shows the switches and cables of a fabric, and checks its links, uplinks, rails and error"
            + " counters. It sends no traffic, and changes nothing.",
    footerHeading = "%nExamples:%n",
    footer = {"  rdmabench topology --from ibnetdiscover.txt --output-file fabric.html"})
public final class TopologyCommand extends Subcommand {
  @Option(
      names = "--from",
      paramLabel = "FILE",
      required = true,
      description =
          "Reads the saved output of ibnetdiscover, ibnetdiscover --ports or iblinkinfo, of up to "
              + Dump.MAX_MIB
              + " MiB, or a report in JSON. It may be gzipped, and - is standard input.")
  private String from = "";

  @Mixin private final ReportOutput output = new ReportOutput();

  @Override
  public Integer call() {
    output.check();
    SeenFabric seen = SavedTopology.read(from, Duration.ofSeconds(2));
    Topology topology = seen.topology();
    var findings = new ArrayList<>(seen.findings());
    findings.addAll(CablingChecks.of(topology, _ -> true));
    Report report =
        Reports.of(null, TopologyVerdict.of(topology, findings), List.of(), List.of())
            .withTopology(topology)
            .measuredBy(version());
    output.write(report);
    return ExitCode.of(report.phase());
  }
}

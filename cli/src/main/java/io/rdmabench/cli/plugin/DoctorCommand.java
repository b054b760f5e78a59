package io.rdmabench.cli.plugin;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.cli.cluster.ServerClock;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.doctor.Check;
import io.rdmabench.cli.doctor.Doctor;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PlainText;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Says whether a cluster is ready for a benchmark. */
@Command(
    name = "doctor",
    abbreviateSynopsis = true,
    description =
        "Says whether the cluster is ready for a benchmark, and what is missing. It changes"
            + " nothing.",
    exitCodeList = {
      "0:Ready",
      "1:Something is missing",
      "2:Bad input",
      "3:The cluster cannot be reached, or you may not see enough of it"
    })
public final class DoctorCommand extends ClusterCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  private Format format = Format.TEXT;

  /** What -o json prints. */
  public record DoctorReport(
      String apiVersion, String kind, Phase phase, String message, List<Check> checks) {}

  @Override
  int execute() throws IOException {
    List<Check> checks =
        new Doctor(client(), kube.namespace(), version(), new ServerClock(client())).runChecks();
    DoctorReport diagnosis =
        switch (checks.stream().map(Check::state).max(naturalOrder()).orElseThrow()) {
          case Passed, Warning ->
              diagnosis(Phase.Passed, "The cluster is ready for a benchmark.", checks);
          case Unknown ->
              diagnosis(
                  Phase.Error, "Nothing was found missing, but not all could be checked.", checks);
          case Failed ->
              diagnosis(Phase.Failed, "The cluster is not ready for a benchmark.", checks);
        };
    if (format == Format.JSON) {
      Format.writeJson(diagnosis, out());
    } else {
      for (Check check : checks) {
        out()
            .printf(
                "%-8s %-12s %s%n", check.state(), check.name(), PlainText.escape(check.message()));
        if (check.remedy() != null) {
          out().printf("%22s%s%n", "", PlainText.escape(check.remedy()));
        }
      }
      out().printf("%n%s%n", diagnosis.message());
    }
    return ExitCode.of(diagnosis.phase());
  }

  private static DoctorReport diagnosis(Phase phase, String message, List<Check> checks) {
    return new DoctorReport(
        RdmaBenchmark.API_VERSION, "RdmaBenchmarkDiagnosis", phase, message, checks);
  }
}

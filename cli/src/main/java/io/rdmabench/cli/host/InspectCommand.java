package io.rdmabench.cli.host;

import io.rdmabench.analysis.judge.Inspection;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.output.Recordings;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.remote.HostOptions;
import io.rdmabench.cli.remote.RemoteHosts;
import io.rdmabench.cli.remote.RemoteRun;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reads the evidence of one host or of many, and sends no traffic. */
@Command(
    name = "inspect",
    abbreviateSynopsis = true,
    description =
        "Says what could hold this host's RDMA back: its ports, PCIe links, settings, counters and"
            + " kernel log. Many hosts are compared with each other. It sends no traffic.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sudo rdmabench inspect",
      "  rdmabench inspect --hosts 'gpu-[01-64]'",
      "  sudo rdmabench inspect --record host.tar.gz",
      "  tar -xzf host.tar.gz && rdmabench inspect --root rdmabench-host"
    })
public final class InspectCommand extends Subcommand {

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description =
          "Reads a recorded host, a folder that holds sys/ and proc/, in place of this one.")
  private Path root = Path.of("/");

  @Option(
      names = "--record",
      paramLabel = "FILE",
      description = "Also saves the files that it reads, as a .tar.gz for a bug report.")
  private @Nullable Path recording;

  @Mixin private final ReportOutput output = new ReportOutput();

  @Mixin private final HostOptions hostOptions = new HostOptions();

  private final Signals signals;

  public InspectCommand(Signals signals) {
    this.signals = signals;
  }

  @Override
  public Integer call() throws InterruptedException {
    output.check();
    return hostOptions.isGiven() ? inspectHosts() : inspectOneHost();
  }

  private int inspectHosts() throws InterruptedException {
    if (recording != null || !root.equals(Path.of("/"))) {
      throw new InvalidInputException(
          "--root and --record are for one host. Run them there, without a list of hosts.");
    }

    try (RemoteHosts hosts = hostOptions.resolve()) {
      Report report =
          new RemoteRun(hosts, RunRequest.inspection(/* askSwitches= */ false), signals, err())
              .run(null);
      output.write(report, hosts.logs(), FollowUp.of(report.phase(), output.shell()::asTyped));
      return ExitCode.of(report.phase());
    }
  }

  private int inspectOneHost() {
    var files = new SystemFiles(Recordings.rootIn(root));
    var reader = new HostReader(files);
    Host host =
        reader.read(
            reader
                .hostname()
                .orElse(files.isLive() ? "localhost" : String.valueOf(files.root().getFileName())));
    Verdict verdict = Inspection.of(host);
    Report report = Reports.of(null, verdict, List.of(), List.of(host)).measuredBy(version());
    if (recording != null) {
      err().println(PlainText.escapeLines(Recordings.save(files, report, recording)));
    }
    output.write(
        report,
        List.of(),
        files.isLive() ? FollowUp.of(report.phase(), output.shell()::asTyped) : FollowUp.NONE);
    return ExitCode.of(report.phase());
  }
}

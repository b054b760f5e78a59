package io.rdmabench.cli.host;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.cli.output.ResourceUsageText;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.Format;
import io.rdmabench.runner.host.ResourceUsageReader;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows what is in use on this host's devices. */
@Command(
    name = "resources",
    abbreviateSynopsis = true,
    description =
        "Shows the queue pairs, completion queues, memory regions and protection domains in use on"
            + " each device, and who holds them.")
public final class ResourcesCommand extends Subcommand {
  private static final String KIND = "RdmaResourceCensus";
  private static final String CLEAR_SCREEN = "\033[H\033[2J";
  private static final Duration MIN_INTERVAL = Duration.ofMillis(100);

  @Option(
      names = {"-d", "--device"},
      paramLabel = "NAME",
      description = "Only this device.")
  private @Nullable String device;

  @Option(
      names = {"-w", "--watch"},
      description =
          "Shows it again and again, until it is stopped. As JSON, each reading is one line.")
  private boolean watch;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The pause between two readings of --watch. Default: 2s.")
  private Duration interval = Duration.ofSeconds(2);

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  private Format format = Format.TEXT;

  /** What -o json prints. */
  public record ResourcesDocument(
      String apiVersion, String kind, String node, Instant time, List<ResourceUsage> devices) {}

  @Override
  public Integer call() throws InterruptedException {
    if (interval.compareTo(MIN_INTERVAL) < 0) {
      throw new InvalidInputException(
          "--interval: %s is too short, since each reading asks the card about every queue pair. Give %s or more."
              .formatted(Times.format(interval), Times.format(MIN_INTERVAL)));
    }
    var reader = new ResourceUsageReader();
    show(chosen(reader.read()));
    // A full disk or a closed pipe ends the watch.
    while (watch && !out().checkError()) {
      Thread.sleep(interval);
      show(reader.read().stream().filter(this::isChosen).toList());
    }
    return 0;
  }

  private List<ResourceUsage> chosen(List<ResourceUsage> all) {
    if (all.isEmpty()) {
      throw new CommandException(
          "This host has no RDMA device. rdmabench inspect says what is missing.");
    } else if (all.stream().noneMatch(this::isChosen)) {
      throw new InvalidInputException(
          "There is no device %s. This host has: %s."
              .formatted(device, Words.list(all.stream().map(ResourceUsage::device).toList(), 32)));
    }
    return all.stream().filter(this::isChosen).toList();
  }

  private boolean isChosen(ResourceUsage usage) {
    return device == null || device.equals(usage.device());
  }

  private void show(List<ResourceUsage> devices) {
    var document =
        new ResourcesDocument(
            RdmaBenchmark.API_VERSION,
            KIND,
            ThisHost.name(),
            Instant.now().truncatedTo(ChronoUnit.MILLIS),
            devices);
    if (format == Format.JSON) {
      out()
          .println(
              watch ? Json.write(document) : Json.MAPPER.valueToTree(document).toPrettyString());
    } else {
      out()
          .print(
              !watch
                  ? ""
                  : (Terminal.OUT.isAttached() ? CLEAR_SCREEN : "\n")
                      + document.time().truncatedTo(ChronoUnit.SECONDS)
                      + "\n");
      out().println(ResourceUsageText.of(devices));
    }
  }
}

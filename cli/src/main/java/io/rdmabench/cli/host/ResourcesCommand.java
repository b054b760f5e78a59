package io.rdmabench.cli.host;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.cli.output.HostsUsageText;
import io.rdmabench.cli.output.ResourceUsageText;
import io.rdmabench.cli.remote.HostOptions;
import io.rdmabench.cli.remote.RemoteResources;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what is in use on this host's devices. */
@Command(
    name = "resources",
    abbreviateSynopsis = true,
    description =
        "Shows the queue pairs, completion queues, memory regions and protection domains in use on"
            + " each device, and who holds them. For many hosts it sums them by host and by job.")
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

  @Mixin private final HostOptions hostOptions = new HostOptions();

  /** What -o json prints. */
  public record ResourcesDocument(
      String apiVersion, String kind, String node, Instant time, List<ResourceUsage> devices) {}

  /** What it prints for many hosts. Each host that could not be read has a finding. */
  public record ResourcesList(
      String apiVersion,
      String kind,
      Instant time,
      List<ResourcesDocument> items,
      List<Finding> findings) {}

  @Override
  public Integer call() throws InterruptedException {
    if (interval.compareTo(MIN_INTERVAL) < 0) {
      throw new InvalidInputException(
          "--interval: %s is too short, since each reading asks the card about every queue pair. Give %s or more."
              .formatted(Times.format(interval), Times.format(MIN_INTERVAL)));
    }
    return hostOptions.isGiven() ? showHosts() : showThisHost();
  }

  private int showHosts() throws InterruptedException {
    try (var hosts = new RemoteResources(hostOptions.resolve())) {
      for (boolean first = true; ; first = false) {
        RemoteResources.Reading reading = hosts.read();
        if (first && device != null && !reading.byNode().isEmpty()) {
          requireDevice(
              reading.byNode().values().stream().flatMap(List::stream).toList(),
              "These hosts have");
        }
        reading
            .byNode()
            .replaceAll((_, devices) -> devices.stream().filter(this::isChosen).toList());
        Instant time = now();
        var items = new ArrayList<ResourcesDocument>();
        reading.byNode().forEach((node, devices) -> items.add(document(node, time, devices)));
        var list =
            new ResourcesList(
                RdmaBenchmark.API_VERSION, KIND + "List", time, items, reading.findings());
        show(list, time, () -> HostsUsageText.of(reading.byNode(), reading.findings()));
        if (!watch || out().checkError() || items.isEmpty()) {
          return reading.findings().isEmpty() ? ExitCode.OK : ExitCode.ERROR;
        }
        Thread.sleep(interval);
      }
    }
  }

  private int showThisHost() throws InterruptedException {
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
    }
    requireDevice(all, "This host has");
    return all.stream().filter(this::isChosen).toList();
  }

  private void requireDevice(List<ResourceUsage> all, String whoHas) {
    if (all.stream().noneMatch(this::isChosen)) {
      List<String> names = all.stream().map(ResourceUsage::device).distinct().toList();
      throw new InvalidInputException(
          "There is no device %s. %s: %s.".formatted(device, whoHas, Words.list(names, 32)));
    }
  }

  private boolean isChosen(ResourceUsage usage) {
    return device == null || device.equals(usage.device());
  }

  private void show(List<ResourceUsage> devices) {
    Instant time = now();
    show(document(ThisHost.name(), time, devices), time, () -> ResourceUsageText.of(devices));
  }

  private static ResourcesDocument document(
      String node, Instant time, List<ResourceUsage> devices) {
    return new ResourcesDocument(RdmaBenchmark.API_VERSION, KIND, node, time, devices);
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }

  private void show(Record document, Instant time, Supplier<String> text) {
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
                      + time.truncatedTo(ChronoUnit.SECONDS)
                      + "\n");
      out().println(text.get());
    }
  }
}

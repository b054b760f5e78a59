package io.rdmabench.cli.topology;

import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.remote.HostOptions;
import io.rdmabench.cli.remote.RemoteHosts;
import io.rdmabench.cli.remote.RemoteRun;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.agent.SwitchWatcher;
import io.rdmabench.runner.subnet.SubnetSurveyor;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say who asks the fabric and how, and the asking. */
final class LiveTopology {
  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(2);

  @Option(
      names = {"-d", "--device"},
      paramLabel = "NAME",
      description =
          "Asks only through this device. Default: all InfiniBand ports with a link, or else all"
              + " Ethernet ones.")
  private @Nullable String device;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The wait between two readings of the error counters. Default: 2s.")
  private Duration interval = DEFAULT_INTERVAL;

  @Option(
      names = "--queries-per-second",
      paramLabel = "N",
      description =
          "The pace at which the switches are asked, or 0 for none. Default: "
              + SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND
              + ".")
  private int queriesPerSecond = SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND;

  @Option(
      names = "--lldp-wait",
      paramLabel = "TIME",
      description =
          "How long to wait at most for Ethernet switches to announce themselves. Default: 35s.")
  private Duration lldpWait = Duration.ofSeconds(35);

  @Mixin private final HostOptions hostOptions = new HostOptions();

  SeenFabric survey(Signals signals, PrintWriter err) throws InterruptedException {
    if (!hostOptions.isGiven()) {
      Host host =
          ThisHost.read()
              .carryingUserTraffic()
              .filterPorts(port -> device == null || port.device().equals(device));
      return isOnEthernet(host) ? listen(host, err) : askSubnets();
    } else if (device != null
        || !interval.equals(DEFAULT_INTERVAL)
        || queriesPerSecond != SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND) {
      throw new InvalidInputException(
          "--device, --interval and --queries-per-second are for asking from this host. With a list"
              + " of hosts, leave them out.");
    }
    try (RemoteHosts hosts = hostOptions.resolve()) {
      return InspectedFabric.of(
          new RemoteRun(hosts, RunRequest.inspection(/* askSwitches= */ true), signals, err)
              .waitingForLldp(lldpWait)
              .run(null));
    }
  }

  private static boolean isOnEthernet(Host host) {
    List<Port.LinkLayer> layers =
        host.ports().stream().filter(Port::hasLink).map(Port::linkLayer).toList();
    return layers.contains(Port.LinkLayer.Ethernet) && !layers.contains(Port.LinkLayer.InfiniBand);
  }

  private SeenFabric listen(Host host, PrintWriter err) {
    try (var switches = new SwitchWatcher(host)) {
      err.println("Listening for LLDP, for %s at most.".formatted(Times.format(lldpWait)));
      return InspectedFabric.of(switches.hostAfter(lldpWait));
    }
  }

  private SeenFabric askSubnets() throws InterruptedException {
    if (queriesPerSecond < 0) {
      throw new InvalidInputException(
          "--queries-per-second is %d. Give a pace above 0, or 0 for none."
              .formatted(queriesPerSecond));
    }
    List<LocalPort> ports;
    try {
      ports = chosenOf(SubnetSurveyor.localPorts());
    } catch (MeasurementException e) {
      return unseen(
          Reason.SubnetNotSeen.about(Subject.RUN, String.valueOf(e.getMessage()), e.remedy()));
    }
    if (ports.isEmpty()) {
      return unseen(
          Reason.SubnetNotSeen.about(Subject.RUN, "This host has no InfiniBand port with a link."));
    }
    String host = ThisHost.name();
    var surveyor = new SubnetSurveyor(host, queriesPerSecond);
    Instant start = Instant.now();
    var surveys = new ArrayList<>(surveyor.run(new SurveyStep(host, ports, false), 0));
    if (surveys.stream().anyMatch(survey -> !survey.nodes().isEmpty())) {
      Thread.sleep(interval);
      surveys.addAll(surveyor.run(new SurveyStep(host, ports, true), 1));
    }
    return new SeenFabric(
        new Topology(surveys.stream().flatMap(survey -> survey.nodes().stream()).toList()),
        surveys.stream().flatMap(LiveTopology::obstacleOf).distinct().toList(),
        Duration.between(start, Instant.now()));
  }

  private List<LocalPort> chosenOf(List<LocalPort> all) {
    List<LocalPort> chosen =
        all.stream().filter(port -> device == null || port.device().equals(device)).toList();
    if (chosen.isEmpty() && !all.isEmpty()) {
      throw new InvalidInputException(
          "--device: %s has no InfiniBand port with a link. These have: %s."
              .formatted(
                  device, Words.list(all.stream().map(LocalPort::device).distinct().toList(), 16)));
    }
    return chosen;
  }

  private static Stream<Finding> obstacleOf(SubnetSurvey survey) {
    return Optional.ofNullable(survey.obstacle()).stream()
        .map(
            obstacle ->
                Reason.SubnetNotSeen.about(
                    Subject.RUN,
                    "The subnet of %s was %s."
                        .formatted(
                            Port.label(survey.device(), survey.port()),
                            survey.nodes().isEmpty() ? "not seen" : "seen only in part"),
                    obstacle));
  }

  private static SeenFabric unseen(Finding why) {
    return new SeenFabric(Topology.EMPTY, List.of(why), null);
  }
}

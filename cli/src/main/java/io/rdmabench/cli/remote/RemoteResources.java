package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.select.ExclusionFindings;
import io.rdmabench.cli.launch.HostFailure;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.ToRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Reads the resources in use on many hosts, any number of times. */
public final class RemoteResources implements AutoCloseable {
  private final RemoteHosts hosts;
  private final List<RemoteRunner> runners;

  /**
   * One reading.
   *
   * @param findings one for each host that is missing from it
   */
  public record Reading(SequencedMap<String, List<ResourceUsage>> byNode, List<Finding> findings) {}

  public RemoteResources(RemoteHosts hosts) throws InterruptedException {
    this.hosts = hosts;
    runners =
        hosts.startAll(
            List.copyOf(hosts.labels().keySet()),
            new ToRunner.Inspect(false, 0),
            () -> false,
            _ -> {});
  }

  public Reading read() throws InterruptedException {
    for (RemoteRunner runner : runners) {
      runner.resources = null;
      runner.send(new ToRunner.CountResources());
    }
    long deadlineNanos = System.nanoTime() + hosts.peerTimeout.toNanos();
    while (runners.stream().anyMatch(runner -> runner.isUp() && runner.resources == null)
        && System.nanoTime() - deadlineNanos < 0) {
      hosts.awaitChange(Duration.ofSeconds(1));
    }
    var reading = new Reading(new LinkedHashMap<>(), new ArrayList<>());
    for (RemoteRunner runner : runners) {
      List<ResourceUsage> devices = runner.resources;
      if (devices != null) {
        reading.byNode().put(runner.node, devices);
      } else {
        runner.fail(
            new HostFailure(
                ExcludedNode.Kind.Lost,
                "Its kernel did not list the resources within %s."
                    .formatted(Times.format(hosts.peerTimeout)),
                "Read the kernel log there: a card's firmware may hang."));
        reading.findings().add(ExclusionFindings.of(requireNonNull(runner.failure)));
      }
    }
    return reading;
  }

  @Override
  public void close() {
    hosts.close();
  }
}

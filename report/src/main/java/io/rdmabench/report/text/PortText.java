package io.rdmabench.report.text;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.report.view.HostTables;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ports and GPUs that were measured, as text. */
final class PortText {
  private static final int MAX_PORTS = 16;

  private PortText() {}

  /** A line for each port and GPU that was measured, or for many ports a table of their kinds. */
  static List<String> lines(Report report) {
    List<Measurement> all = report.measurements().stream().filter(Outcome::keepsSettings).toList();
    Stream<PortId> ports =
        all.stream().flatMap(each -> Stream.of(each.client().id(), each.server().id()));
    if (ports.distinct().count() > MAX_PORTS) {
      return HostTables.portKinds(report.hosts()).lines();
    }
    var lines = new LinkedHashSet<String>();
    for (Measurement measured : all) {
      Stream.of(measured.client(), measured.server())
          .filter(Endpoint::hasDevice)
          .forEach(end -> lines.add(describePort(end, measured.route(), report.hosts())));
    }
    for (Measurement measured : all) {
      addGpu(lines, measured.client(), measured.clientConditions());
      addGpu(lines, measured.server(), measured.serverConditions());
    }
    lines.add(
        "CPU is that of the client%s; 100%% is one core, which polling fills at any rate."
            .formatted(all.getFirst().serverConditions() == null ? "" : " and the server"));
    return List.copyOf(lines);
  }

  private static String describePort(Endpoint end, PathAttributes path, List<Host> hosts) {
    String link =
        hosts.stream()
            .filter(host -> host.node().equals(end.node()))
            .flatMap(host -> host.port(end.device(), end.port()).stream())
            .findFirst()
            .map(port -> HostTables.link(port) + ", ")
            .orElse("");
    Gid gid = end.gid();
    return "%s: %sMTU %d".formatted(end.label(), link, path.mtuBytes())
        + (gid == null ? "" : ", " + gid.label());
  }

  private static void addGpu(Set<String> lines, Endpoint end, @Nullable EndpointStats stats) {
    GpuMemory gpu = stats == null ? null : stats.gpu();
    if (gpu != null) {
      lines.add(
          "%s: GPU %d (%s at %s)".formatted(end.label(), gpu.index(), gpu.name(), gpu.pciAddress())
              + ", distance %s, registered as %s".formatted(gpu.distance(), gpu.registration()));
    }
  }
}

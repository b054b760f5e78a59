package io.rdmabench.report.text;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A report's storage tests, for people. */
final class StorageText {
  private StorageText() {}

  static List<String> lines(Report report) {
    var lines = new ArrayList<String>();
    report.storageMeasurements().stream()
        .collect(groupingBy(StorageMeasurement::test, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (test, measured) -> {
              AttachedTarget target = measured.getFirst().target();
              int atOnce = measured.getFirst().clientsAtOnce();
              lines.add("");
              lines.add(
                  "%s: %s, %s%s%s"
                      .formatted(
                          test,
                          target.name(),
                          Sizes.format(target.sizeBytes()),
                          atOnce == 1 ? "" : ", %d clients at once".formatted(atOnce),
                          target.wwid() == null ? "" : ", wwid " + target.wwid()));
              lines.addAll(table(measured).lines());
              measured.stream()
                  .map(one -> one.proof().kernel().evidence())
                  .distinct()
                  .limit(3)
                  .forEach(lines::add);
            });
    if (!lines.isEmpty()) {
      lines.add("");
      lines.add(
          "Storage CPU is the whole host's; 100% is one core. The columns after CACHED are in"
              + " Gb/s.");
      lines.add("A figure that may be of the server's cache says nothing of its disks.");
    }
    return lines;
  }

  private static Table<StorageMeasurement> table(List<StorageMeasurement> measured) {
    return new Table<>(measured)
        .text("CLIENT", StorageMeasurement::node)
        .text("PROFILE", one -> one.profile().label())
        .number("Gb/s", one -> Figures.number(one.figures().bandwidthGbps()))
        .number("MB/s", one -> Figures.number(one.figures().bandwidthGbps() * 125))
        .number("IOPS", one -> Figures.number(one.figures().iops()))
        .number("P50 µs", one -> Figures.number(one.figures().latencyMicros().p50()))
        .number("P99 µs", one -> Figures.number(one.figures().latencyMicros().p99()))
        .number("CPU", one -> cpu(one.figures()))
        .text("RDMA", one -> one.onRdma() == null ? "unproved" : one.onRdma() ? "yes" : "no")
        .text("CACHED", one -> one.mayBeCached() ? "maybe" : "no")
        .number("LINK", one -> number(one.layers().ceilingGbps()))
        .number("VERBS", one -> number(one.layers().verbsGbps()))
        .number("TCP (CPU)", one -> beside(one.layers().tcp()))
        .number("DISK (CPU)", one -> beside(one.layers().serverDisk()));
  }

  private static String beside(@Nullable FioResult layer) {
    return layer == null
        ? ""
        : "%s (%s)".formatted(Figures.number(layer.bandwidthGbps()), cpu(layer));
  }

  private static String cpu(FioResult figures) {
    return figures.cpuPercent() == null ? "" : Math.round(figures.cpuPercent()) + "%";
  }

  private static String number(@Nullable Double value) {
    return value == null ? "" : Figures.number(value);
  }
}

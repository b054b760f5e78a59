package io.rdmabench.report.text;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The storage tests of a report as text. */
final class StorageText {
  private static final double MEGABYTES_PER_GIGABIT = 125;

  private StorageText() {}

  static List<String> lines(ReportView view) {
    var lines = new ArrayList<String>();
    for (List<StorageMeasurement> test : view.storageTests().toList()) {
      StorageMeasurement first = test.getFirst();
      AttachedTarget target = first.target();
      lines.add("");
      int clients = first.clientsAtOnce();
      lines.add(
          "%s: %s, %s".formatted(first.test(), target.name(), Sizes.format(target.sizeBytes()))
              + (clients == 1 ? "" : ", " + clients + " clients at once")
              + (target.wwid() == null ? "" : ", wwid " + target.wwid()));
      lines.addAll(table(test, view).lines());
      test.stream()
          .map(each -> each.proof().kernel().evidence())
          .distinct()
          .limit(3)
          .forEach(lines::add);
    }
    if (!lines.isEmpty()) {
      lines.add("");
      lines.add(
          "Storage CPU is the whole host's; 100% is one core. LINK, VERBS, TCP and DISK are in"
              + " Gb/s.");
      lines.add("A figure that may be of the server's cache says nothing of its disks.");
    }
    return lines;
  }

  private static Table<?> table(List<StorageMeasurement> test, ReportView view) {
    var table = new Table<>(test);
    Table<PairResult> rows = table.part(view.table()::rowOf).text("CLIENT", PairCells::label);
    table
        .text("PROFILE", each -> each.profile().label())
        .part(each -> view.table().rowOf(each).hasValue() ? view.gradedResult(each) : null)
        .number("Gb/s", FioResult::bandwidthGbps)
        .number("MB/s", fio -> fio.bandwidthGbps() * MEGABYTES_PER_GIGABIT)
        .number("IOPS", FioResult::iops)
        .number("P50 µs", fio -> fio.latencyMicros().p50())
        .number("P99 µs", fio -> fio.latencyMicros().p99())
        .number("CPU", StorageText::cpu);
    table
        .text("RDMA", each -> each.onRdma() == null ? "unproved" : each.onRdma() ? "yes" : "no")
        .text("CACHED", each -> each.mayBeCached() ? "maybe" : "no")
        .number("LINK", each -> each.layers().ceilingGbps())
        .number("VERBS", each -> each.layers().verbsGbps())
        .number("TCP (CPU)", each -> bandwidthAndCpu(each.layers().tcp()))
        .number("DISK (CPU)", each -> bandwidthAndCpu(each.layers().serverDisk()));
    boolean notable = test.stream().map(view.table()::rowOf).anyMatch(PairCells::isNotable);
    return notable ? PairCells.addGrades(rows) : table;
  }

  private static String bandwidthAndCpu(@Nullable FioResult layer) {
    return layer == null ? "" : Figures.number(layer.bandwidthGbps()) + " (" + cpu(layer) + ")";
  }

  private static String cpu(FioResult result) {
    return result.cpuPercent() == null ? "" : Math.round(result.cpuPercent()) + "%";
  }
}

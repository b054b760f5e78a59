package io.rdmabench.report.text;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.timeline.Period;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.report.view.FindingGroup;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.Ticket;
import io.rdmabench.report.view.TimelineView;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A report as text: a table for each test, then the findings and the verdict. A large run is
 * summarized, so that it fits a few screens.
 */
public final class ReportText {
  private static final int MAX_ROWS = 48;
  private static final int MAX_PORTS = 16;
  private static final int MAX_PERIODS = 12;
  private static final int MAX_WORST_PAIRS = 5;
  private static final int MAX_FINDINGS_PER_REASON = 5;

  /**
   * A line of wrapped text: 100 columns, 98 after the first to allow for the indent, or one long
   * word.
   */
  private static final Pattern LINE = Pattern.compile("(?:^.{0,99}\\S|\\S.{0,96}\\S|\\S+)(?= |$)");

  private ReportText() {}

  public static String of(Report report) {
    var view = new ReportView(report);
    var lines = new ArrayList<String>();
    if (report.rdmabenchVersion() != null) {
      lines.add("rdmabench " + report.rdmabenchVersion());
    }
    for (TestView test : view.verbsTests()) {
      lines.add("");
      lines.add(test.name() + ": " + test.description());
      Stream.concat(tables(test).stream(), timelines(test).stream())
          .forEach(line -> lines.add(("  " + line).stripTrailing()));
    }
    if (report.measurements().stream().anyMatch(Outcome::keepsSettings)) {
      lines.add("");
      lines.addAll(ports(report));
    }
    lines.addAll(StorageText.lines(view));
    if (report.tests().isEmpty()) {
      lines.addAll(HostText.lines(view));
    }
    lines.addAll(FabricText.lines(view));
    FindingGroup.of(report).forEach(group -> addFindings(lines, group));
    lines.add("");
    boolean saidAbove =
        report.findings().stream().map(Finding::message).anyMatch(report.message()::startsWith);
    lines.add(report.phase() + (saidAbove ? "." : ": " + report.message()));
    return lines.stream().map(PlainText::escape).collect(joining("\n"));
  }

  private static List<String> tables(TestView test) {
    // A retest takes the place of its pair's first reading.
    List<Outcome> graded =
        Groups.by(test.outcomes().stream(), each -> List.of(WorkloadId.of(each), each.pair()))
            .flatMap(List::stream)
            .filter(test::isGraded)
            .toList();
    // A sweep between two ports is listed however long it is.
    boolean small =
        graded.size() <= MAX_ROWS || graded.stream().map(Outcome::pair).distinct().count() <= 2;
    var lines = new ArrayList<String>();
    if (!small) {
      Stream.of(test.sumNote()).filter(note -> !note.isEmpty()).forEach(lines::add);
      lines.addAll(test.workloadTable().lines());
      lines.add("");
      lines.addAll(test.pairTable(test.pairs().stream().limit(MAX_WORST_PAIRS)).lines());
    } else if (test.headline().isIncast()) {
      lines.addAll(measurements(test, graded).lines());
      lines.addAll(List.of("", test.sumNote()));
      lines.addAll(test.pairTable(test.rows()).lines());
    } else {
      Table<Outcome> table = measurements(test, graded);
      PairCells.addLoadFigures(table.part(test.table()::rowOf));
      if (test.rows().anyMatch(PairCells::isNotable)) {
        PairCells.addGrades(table.part(test.table()::rowOf));
      }
      lines.addAll(table.lines());
      if (test.measurements().anyMatch(each -> each.allReduce() != null)) {
        lines.add(test.sumNote());
      }
    }
    return lines;
  }

  private static List<String> timelines(TestView test) {
    var lines = new ArrayList<String>();
    for (TimelineView view : TimelineView.of(test)) {
      lines.add("");
      lines.add("Timeline of " + view.title());
      lines.addAll(TimelineView.table(Period.of(view.timeline(), MAX_PERIODS)).lines());
      lines.addAll(wrap(view.note()));
      Table<?> events = view.eventTable();
      if (!events.isEmpty()) {
        lines.add("");
        lines.addAll(events.lines());
      }
    }
    return lines;
  }

  /** A row for each outcome. One whose value does not count has no figures. */
  private static Table<Outcome> measurements(TestView test, List<Outcome> outcomes) {
    var table =
        new Table<>(outcomes)
            .text("PAIR", each -> PairCells.markRetest(each.pairLabel(), each.retest()))
            .number("SIZE", each -> Sizes.format(each.messageSizeBytes()))
            .number("QPS", Outcome::queuePairs);
    Table<Measurement> measured =
        table.part(
            each ->
                test.table().rowOf(each).hasValue() && each instanceof Measurement one
                    ? one
                    : null);
    measured
        .part(Measurement::bandwidthGbps)
        .number("Gb/s", Bandwidth::mean)
        .number("WORST", Bandwidth::min)
        .number("BEST", Bandwidth::max);
    measured
        .part(Measurement::directions)
        .number("Gb/s →", both -> both.clientToServer().bandwidthGbps().mean())
        .number("Gb/s ←", both -> both.serverToClient().bandwidthGbps().mean());
    measured.number("MESSAGES", ReportText::messageRate).number("LOST", Measurement::lostMessages);
    measured
        .part(Measurement::latencyMicros)
        .number("MIN µs", Latency::min)
        .number("P50 µs", Latency::p50)
        .number("MEAN µs", Latency::mean)
        .number("P99 µs", Latency::p99)
        .number("P99.9 µs", Latency::p999)
        .number("MAX µs", Latency::max);
    measured.number("CPU", ReportText::cpu);
    measured
        .part(Measurement::allReduce)
        .part(AllReduce::waitedPercent)
        .number("WAITED", percent -> Words.percent(percent / 100));
    return table;
  }

  private static String messageRate(Measurement measured) {
    return measured.bandwidthGbps() == null
        ? ""
        : Figures.messageRate(measured.messagesPerSecond());
  }

  private static String cpu(Measurement measured) {
    EndpointStats server = measured.serverConditions();
    return Math.round(measured.clientConditions().cpuPercent())
        + (server == null ? "%" : "% " + Math.round(server.cpuPercent()) + "%");
  }

  /** A line for each port and GPU that was measured, or for many ports a table of their kinds. */
  private static List<String> ports(Report report) {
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
            .flatMap(host -> host.ports().stream())
            .filter(port -> port.device().equals(end.device()) && port.port() == end.port())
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

  private static void addFindings(List<String> lines, FindingGroup group) {
    String prefix = "%s (%s): ".formatted(group.severity(), group.reason());
    for (Finding finding : group.findings().stream().limit(MAX_FINDINGS_PER_REASON).toList()) {
      lines.add("");
      lines.addAll(wrap(prefix + finding.message()));
      Ticket.linesOf(finding).forEach(ticket -> lines.add("  " + ticket));
      FindingGroup.causesOf(finding).forEach(cause -> lines.addAll(wrap("  " + cause)));
      lines.addAll(wrap("  " + finding.remedy()));
    }
    int rest = group.findings().size() - MAX_FINDINGS_PER_REASON;
    if (rest > 0) {
      List<String> subjects = group.subjectsAfter(MAX_FINDINGS_PER_REASON);
      String where = subjects.isEmpty() ? "" : ", on " + Words.list(subjects, 24);
      lines.add("");
      lines.addAll(wrap(prefix + rest + " more" + where + ". -o json has them all."));
    }
  }

  private static List<String> wrap(String text) {
    return LINE.matcher(PlainText.escape(text.replace('\n', ' ')))
        .results()
        .map(line -> (line.start() == 0 ? "" : "  ") + line.group())
        .toList();
  }
}

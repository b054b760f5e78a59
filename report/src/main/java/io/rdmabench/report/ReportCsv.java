package io.rdmabench.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.timeline.Rises;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.Names;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.SwitchPorts;
import io.rdmabench.report.view.SwitchPorts.SwitchPort;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report as CSV (RFC 4180): a row for each measurement, and for each pair that gave none. */
final class ReportCsv {
  private static final List<Column> FIGURES =
      List.of(
          outcome("test", Outcome::test).orStorage(StorageMeasurement::test),
          outcome("outcome", each -> each instanceof Problem problem ? problem.cause() : "Measured")
              .orStorage(_ -> "Measured"),
          outcome("round", Outcome::round),
          outcome("retest", Outcome::retest),
          outcome("clientNode", each -> each.client().node()).orStorage(StorageMeasurement::node),
          outcome("clientRail", each -> each.client().rail()),
          outcome("clientDevice", each -> each.client().device()),
          outcome("clientPort", each -> portOf(each.client())),
          outcome("serverNode", each -> each.server().node()),
          outcome("serverRail", each -> each.server().rail()),
          outcome("serverDevice", each -> each.server().device()),
          outcome("serverPort", each -> portOf(each.server())),
          outcome("messageSizeBytes", Outcome::messageSizeBytes)
              .orStorage(io -> io.profile().blockSizeBytes()),
          outcome("queuePairs", Outcome::queuePairs),
          measured("operation", each -> each.settings().operation())
              .orStorage(io -> io.profile().operation()),
          measured("transport", each -> each.settings().transport()),
          measured("memory", each -> each.settings().memory().type()),
          measured("bidirectional", each -> each.settings().bidirectional()),
          measured("mtuBytes", each -> each.route().mtuBytes()),
          measured("verified", Measurement::verified),
          measured("messages", Measurement::messages),
          measured("lostMessages", Measurement::lostMessages),
          measured("seconds", Measurement::seconds).orStorage(io -> io.figures().seconds()),
          measured("messagesPerSecond", Measurement::messagesPerSecond),
          part("bandwidthMeanGbps", Measurement::bandwidthGbps, Bandwidth::mean)
              .orStorage(io -> io.figures().bandwidthGbps()),
          part("bandwidthMinGbps", Measurement::bandwidthGbps, Bandwidth::min),
          part("bandwidthMaxGbps", Measurement::bandwidthGbps, Bandwidth::max),
          part("latencyKind", Measurement::latencyMicros, Latency::kind),
          latency("latencyMinMicros", Latency::min),
          latency("latencyP50Micros", Latency::p50),
          latency("latencyMeanMicros", Latency::mean),
          latency("latencyP99Micros", Latency::p99),
          latency("latencyP999Micros", Latency::p999),
          latency("latencyMaxMicros", Latency::max),
          part("clientCpuPercent", Measurement::clientConditions, EndpointStats::cpuPercent)
              .orStorage(io -> io.figures().cpuPercent()),
          part("serverCpuPercent", Measurement::serverConditions, EndpointStats::cpuPercent),
          outcome("problem", each -> each instanceof Problem problem ? problem.message() : null),
          storage("storageTarget", io -> io.target().name()),
          storage("storageProfile", io -> io.profile().name()),
          storage("onRdma", StorageMeasurement::onRdma),
          storage("iops", io -> io.figures().iops()),
          storage("verbsGbps", io -> io.layers().verbsGbps()),
          storage("tcpGbps", io -> bandwidthOf(io.layers().tcp())),
          storage("serverDiskGbps", io -> bandwidthOf(io.layers().serverDisk())),
          pair("pairGrade", PairResult::grade),
          pair("pairBandwidthGbps", row -> PairCells.value(row, Metric.BandwidthGbps)),
          pair("pairLatencyP50Micros", row -> PairCells.value(row, Metric.P50LatencyMicros)),
          pair("pairOfReference", PairCells::percentOfReference),
          pair("pairFromRetest", row -> row.sample().retest()),
          new Column("rdmabenchVersion", line -> line.report().rdmabenchVersion()),
          outcome(
              "experiment",
              each -> each.experiment() == null ? null : each.experiment().describe()),
          measured("flowLabel", each -> each.route().flowLabel()),
          part(
              "slowestQueuePairGbps",
              Measurement::bandwidthGbps,
              each -> each.byQueuePair() == null ? null : Collections.min(each.byQueuePair())),
          cabled("clientSwitch", Outcome::client, SwitchPort::switchName),
          cabled("clientSwitchPort", Outcome::client, SwitchPort::port),
          cabled("serverSwitch", Outcome::server, SwitchPort::switchName),
          cabled("serverSwitchPort", Outcome::server, SwitchPort::port),
          part("busBandwidthGbps", Measurement::allReduce, AllReduce::busBandwidthGbps),
          part("algorithmBandwidthGbps", Measurement::allReduce, AllReduce::algorithmBandwidthGbps),
          part("waitedPercent", Measurement::allReduce, AllReduce::waitedPercent),
          pair("pairTailRatio", row -> PairCells.value(row, Metric.TailRatio)),
          new Column("pass", Line::pass),
          outcome(
              "endedAt",
              each ->
                  Optional.ofNullable(each.clientObservations())
                      .map(Observations::at)
                      .orElse(null)));

  private static final List<Column> COLUMNS =
      Stream.of(
              FIGURES,
              observed("client", Outcome::clientObservations),
              observed("server", Outcome::serverObservations),
              List.of(new Column("simulated", line -> line.report().simulated())))
          .flatMap(List::stream)
          .toList();

  /** An outcome or a storage measurement, and its pair's row of the table if it has one. */
  private record Line(
      Report report,
      SwitchPorts switchPorts,
      @Nullable Outcome outcome,
      @Nullable StorageMeasurement storage,
      @Nullable PairResult pair,
      @Nullable Integer pass) {}

  private record Column(String name, Function<Line, @Nullable Object> value) {
    Column orStorage(Function<StorageMeasurement, @Nullable Object> other) {
      return new Column(
          name, line -> line.storage() == null ? value.apply(line) : other.apply(line.storage()));
    }
  }

  private ReportCsv() {}

  static void write(Report report, Writer out) throws IOException {
    var view = new ReportView(report);
    SwitchPorts switchPorts = view.switchPorts();
    try (SequenceWriter csv =
        new CsvMapper()
            .writer(CsvSchema.emptySchema().withLineSeparator("\r\n"))
            .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
            .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .writeValues(out)) {
      csv.write(COLUMNS.stream().map(Column::name).toList());
      for (Outcome outcome : view.allOutcomes().toList()) {
        PairResult pair = outcome.keepsSettings() ? view.table().rowOf(outcome) : null;
        csv.write(
            cells(
                new Line(report, switchPorts, outcome, null, pair, passOf(outcome, view.table()))));
      }
      for (StorageMeasurement measured : report.storageMeasurements()) {
        csv.write(
            cells(
                new Line(report, switchPorts, null, measured, view.table().rowOf(measured), null)));
      }
    }
  }

  private static @Nullable Integer passOf(Outcome outcome, ResultTable table) {
    return table
        .series(WorkloadId.of(outcome))
        .filter(_ -> !outcome.retest())
        .flatMap(ResultSeries::timeline)
        .map(timeline -> timeline.passOf(outcome.round()).number())
        .orElse(null);
  }

  private static List<String> cells(Line line) {
    return COLUMNS.stream().map(column -> cell(column.value().apply(line))).toList();
  }

  private static String cell(@Nullable Object value) {
    return switch (value) {
      case null -> "";
      case Double figure -> BigDecimal.valueOf(figure).stripTrailingZeros().toPlainString();
      case String text -> PlainText.forSpreadsheet(text);
      default -> value.toString();
    };
  }

  private static @Nullable Integer portOf(Endpoint end) {
    return end.hasDevice() ? end.port() : null;
  }

  private static @Nullable Double bandwidthOf(@Nullable FioResult layer) {
    return layer == null ? null : layer.bandwidthGbps();
  }

  private static Column latency(String name, Function<Latency, @Nullable Object> value) {
    return part(name, Measurement::latencyMicros, value)
        .orStorage(io -> value.apply(io.figures().latencyMicros()));
  }

  private static Column pair(String name, Function<PairResult, @Nullable Object> value) {
    return new Column(name, line -> line.pair() == null ? null : value.apply(line.pair()));
  }

  private static Column outcome(String name, Function<Outcome, @Nullable Object> value) {
    return new Column(name, line -> line.outcome() == null ? null : value.apply(line.outcome()));
  }

  /** The members of a bond are set apart by spaces. */
  private static Column cabled(
      String name, Function<Outcome, Endpoint> end, Function<SwitchPort, String> value) {
    return new Column(
        name,
        line ->
            Stream.ofNullable(line.outcome())
                .map(end)
                .flatMap(at -> line.switchPorts().of(at.node(), at.device(), at.port()).stream())
                .map(value.andThen(Names::of))
                .collect(joining(" ")));
  }

  private static List<Column> observed(
      String prefix, Function<Outcome, @Nullable Observations> end) {
    return List.of(
        counted(prefix + "Errors", end, Rises::errors),
        counted(prefix + "LinkFlaps", end, rises -> Rises.of(rises, Counter.Kind.LinkFlap)),
        counted(prefix + "LostPackets", end, rises -> Rises.of(rises, Counter.Kind.Loss)),
        sensed(prefix + "CardCelsius", end, Observations.Temperatures::cardCelsius),
        sensed(prefix + "ModuleCelsius", end, Observations.Temperatures::moduleCelsius));
  }

  private static Column counted(
      String name, Function<Outcome, @Nullable Observations> end, Function<Counters, Long> count) {
    return outcome(
        name,
        each ->
            Optional.ofNullable(end.apply(each))
                .map(Observations::counters)
                .map(count)
                .orElse(null));
  }

  private static Column sensed(
      String name,
      Function<Outcome, @Nullable Observations> end,
      Function<Observations.Temperatures, @Nullable Double> celsius) {
    return outcome(
        name,
        each ->
            Optional.ofNullable(end.apply(each))
                .map(Observations::temperatures)
                .map(celsius)
                .orElse(null));
  }

  private static Column storage(String name, Function<StorageMeasurement, @Nullable Object> value) {
    return new Column(name, _ -> null).orStorage(value);
  }

  private static Column measured(String name, Function<Measurement, @Nullable Object> value) {
    return outcome(
        name, each -> each instanceof Measurement measured ? value.apply(measured) : null);
  }

  private static <T> Column part(
      String name, Function<Measurement, @Nullable T> part, Function<T, @Nullable Object> value) {
    return measured(name, each -> Optional.ofNullable(part.apply(each)).map(value).orElse(null));
  }
}

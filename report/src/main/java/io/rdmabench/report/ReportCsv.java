package io.rdmabench.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report as CSV (RFC 4180): a row for each measurement, and for each pair that gave none. */
final class ReportCsv {
  /**
   * The start of what a spreadsheet would run as a formula. In some locales a semicolon starts a
   * new cell.
   */
  private static final Pattern FORMULA = Pattern.compile("(?<=^|;)(?=\\s*[=+\\-@＝＋－＠])");

  private static final List<Column> COLUMNS =
      List.of(
          column("test", Outcome.class, Outcome::test).orStorage(StorageMeasurement::test),
          column(
                  "outcome",
                  Outcome.class,
                  outcome -> outcome instanceof Problem problem ? problem.cause() : "Measured")
              .orStorage(_ -> "Measured"),
          column("round", Outcome.class, Outcome::round),
          column("retest", Outcome.class, Outcome::retest),
          column("clientNode", Outcome.class, outcome -> outcome.client().node())
              .orStorage(StorageMeasurement::node),
          column("clientRail", Outcome.class, outcome -> outcome.client().rail()),
          column("clientDevice", Outcome.class, outcome -> outcome.client().device()),
          column("clientPort", Outcome.class, outcome -> portOf(outcome.client())),
          column("serverNode", Outcome.class, outcome -> outcome.server().node()),
          column("serverRail", Outcome.class, outcome -> outcome.server().rail()),
          column("serverDevice", Outcome.class, outcome -> outcome.server().device()),
          column("serverPort", Outcome.class, outcome -> portOf(outcome.server())),
          column("messageSizeBytes", Outcome.class, Outcome::messageSizeBytes)
              .orStorage(io -> io.profile().blockSizeBytes()),
          column("queuePairs", Outcome.class, Outcome::queuePairs),
          column("operation", Measurement.class, measured -> measured.settings().operation())
              .orStorage(io -> io.profile().operation()),
          column("transport", Measurement.class, measured -> measured.settings().transport()),
          column("memory", Measurement.class, measured -> measured.settings().memory().type()),
          column(
              "bidirectional", Measurement.class, measured -> measured.settings().bidirectional()),
          column("mtuBytes", Measurement.class, measured -> measured.route().mtuBytes()),
          column("verified", Measurement.class, Measurement::verified),
          column("messages", Measurement.class, Measurement::messages),
          column("lostMessages", Measurement.class, Measurement::lostMessages),
          column("seconds", Measurement.class, Measurement::seconds)
              .orStorage(io -> io.figures().seconds()),
          column("messagesPerSecond", Measurement.class, Measurement::messagesPerSecond),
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
          column("problem", Problem.class, Problem::message),
          column("storageTarget", StorageMeasurement.class, io -> io.target().name()),
          column("storageProfile", StorageMeasurement.class, io -> io.profile().name()),
          column("onRdma", StorageMeasurement.class, StorageMeasurement::onRdma),
          column("iops", StorageMeasurement.class, io -> io.figures().iops()),
          column("verbsGbps", StorageMeasurement.class, io -> io.layers().verbsGbps()),
          column(
              "tcpGbps",
              StorageMeasurement.class,
              Table.optional(io -> io.layers().tcp(), FioResult::bandwidthGbps)),
          column(
              "serverDiskGbps",
              StorageMeasurement.class,
              Table.optional(io -> io.layers().serverDisk(), FioResult::bandwidthGbps)));

  /** The figure and grade of the pair that a row belongs to, from the table of results. */
  private static final List<Column> PAIR_COLUMNS =
      List.of(
          column("pairGrade", PairResult.class, PairResult::grade),
          column(
              "pairBandwidthGbps",
              PairResult.class,
              row -> PairCells.value(row, Metric.BandwidthGbps)),
          column(
              "pairLatencyP50Micros",
              PairResult.class,
              row -> PairCells.value(row, Metric.P50LatencyMicros)),
          column("pairOfReference", PairResult.class, PairCells::percentOfReference),
          column("pairFromRetest", PairResult.class, row -> row.sample().retest()));

  private record Column(String name, Function<Object, @Nullable Object> value) {
    Column orStorage(Function<StorageMeasurement, @Nullable Object> ofStorage) {
      return new Column(
          name,
          row -> row instanceof StorageMeasurement io ? ofStorage.apply(io) : value.apply(row));
    }
  }

  private ReportCsv() {}

  static void write(Report report, Writer out) throws IOException {
    var view = new ReportView(report);
    try (SequenceWriter csv =
        new CsvMapper()
            .writer(CsvSchema.emptySchema().withLineSeparator("\r\n"))
            .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
            .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .writeValues(out)) {
      csv.write(Stream.concat(COLUMNS.stream(), PAIR_COLUMNS.stream()).map(Column::name).toList());
      for (Outcome outcome : view.outcomes().toList()) {
        csv.write(cells(outcome, view.table().rowOf(outcome)));
      }
      for (StorageMeasurement measured : report.storageMeasurements()) {
        csv.write(cells(measured, view.table().rowOf(measured)));
      }
    }
  }

  private static List<String> cells(Object reading, PairResult pair) {
    return Stream.concat(
            COLUMNS.stream().map(column -> cell(column.value().apply(reading))),
            PAIR_COLUMNS.stream().map(column -> cell(column.value().apply(pair))))
        .toList();
  }

  private static String cell(@Nullable Object value) {
    return switch (value) {
      case null -> "";
      case Double figure -> BigDecimal.valueOf(figure).stripTrailingZeros().toPlainString();
      case String text -> FORMULA.matcher(PlainText.escape(text)).replaceAll("'");
      default -> value.toString();
    };
  }

  private static @Nullable Integer portOf(Endpoint end) {
    return end.isOpaque() ? null : end.port();
  }

  private static Column latency(String name, Function<Latency, @Nullable Object> value) {
    return part(name, Measurement::latencyMicros, value)
        .orStorage(io -> value.apply(io.figures().latencyMicros()));
  }

  /** A column that is empty in the rows of other types. */
  private static <T> Column column(
      String name, Class<T> type, Function<T, @Nullable Object> value) {
    return new Column(name, row -> type.isInstance(row) ? value.apply(type.cast(row)) : null);
  }

  private static <T> Column part(
      String name, Function<Measurement, @Nullable T> part, Function<T, @Nullable Object> value) {
    return column(name, Measurement.class, Table.optional(part, value));
  }
}

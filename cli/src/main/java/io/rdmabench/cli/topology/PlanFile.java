package io.rdmabench.cli.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.analysis.cabling.PlannedCable;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.input.TextFile;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.report.view.PlainText;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads and writes a cabling plan: CSV with a header, and a row for each cable. */
final class PlanFile {
  static final int MAX_MIB = 16;

  private static final List<String> HEADER = List.of("node", "port", "peer", "peerPort");
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** A sheet may have a title and notes above its header. */
  private static final int MAX_ROWS_BEFORE_HEADER = 30;

  private PlanFile() {}

  static List<PlannedCable> read(String file) {
    return InputFiles.read(
        file,
        "CSV",
        (name, content) ->
            parse(
                name,
                TextFile.read(name, content, MAX_MIB, "Leave out the columns that name no port.")));
  }

  /** The separator is the one that gives a header. */
  static List<PlannedCable> parse(String name, String text) throws IOException {
    for (char separator : SEPARATORS) {
      try (MappingIterator<List<String>> rows =
          new CsvMapper()
              .readerForListOf(String.class)
              .with(CsvSchema.emptySchema().withColumnSeparator(separator))
              .with(CsvParser.Feature.WRAP_AS_ARRAY)
              .with(CsvParser.Feature.TRIM_SPACES)
              .readValues(text)) {
        Optional<PlanHeader> header = headerIn(rows);
        if (header.isPresent()) {
          return cablesIn(name, header.get(), rows);
        }
      }
    }
    throw new InvalidInputException(
        "%s has no header that names the two ends of a cable. Save it as CSV, with this as line 1: %s"
            .formatted(name, String.join(",", HEADER)));
  }

  private static Optional<PlanHeader> headerIn(MappingIterator<List<String>> rows)
      throws IOException {
    try {
      for (int row = 0; row < MAX_ROWS_BEFORE_HEADER && rows.hasNextValue(); row++) {
        Optional<PlanHeader> header = PlanHeader.of(nextOf(rows));
        if (header.isPresent()) {
          return header;
        }
      }
    } catch (JsonProcessingException e) {
      // Quoted cells look damaged under the wrong separator.
    }
    return Optional.empty();
  }

  private static List<PlannedCable> cablesIn(
      String name, PlanHeader header, MappingIterator<List<String>> rows) throws IOException {
    Optional<String> unclear = header.unclearPortHeading();
    if (unclear.isPresent()) {
      throw new InvalidInputException(
          "%s has a column \"%s\" that is not understood. If it holds ports, call it \"port\" and put it after its node. If not, remove it."
              .formatted(name, unclear.get()));
    }
    var cables = new ArrayList<PlannedCable>();
    int line = rows.getCurrentLocation().getLineNr();
    try {
      while (rows.hasNextValue()) {
        line = rows.getCurrentLocation().getLineNr();
        List<String> row = nextOf(rows);
        if (header.isRepeatedIn(row)) {
          continue;
        }
        PlannedCable cable = header.read(line, row);
        if (cable.one().isNamed() && cable.other().isNamed()) {
          cables.add(cable);
        } else if (lacksOneName(cable)) {
          throw new InvalidInputException(
              "%s, line %d, has no node at one end of its cable. Fill it in, or remove the row."
                  .formatted(name, line));
        }
      }
    } catch (JsonProcessingException e) {
      throw new InvalidInputException(
          "%s, line %d, is not CSV: %s. Check its quotes, or save it again."
              .formatted(name, line, e.getOriginalMessage()));
    }
    if (cables.isEmpty()) {
      throw new InvalidInputException(name + " lists no cable. Give each a row below the header.");
    }
    return cables;
  }

  private static List<String> nextOf(MappingIterator<List<String>> rows) throws IOException {
    return rows.nextValue().stream().map(String::strip).toList();
  }

  /** A row with one end and nothing of the other is a spare port, or a remark. */
  private static boolean lacksOneName(PlannedCable cable) {
    return Stream.of(cable.one(), cable.other())
            .anyMatch(end -> !end.isNamed() && !(end.device() + end.port()).isEmpty())
        && (cable.one().isNamed() || cable.other().isNamed());
  }

  /** A row for each cable, starting at its switch in the lower tier. */
  static void write(Topology topology, OutputStream out) throws IOException {
    List<Cable> cables =
        topology
            .cables()
            .filter(cable -> !cable.isWithinSwitch())
            .map(cable -> cable.near().node().isSwitch() ? cable : cable.reversed())
            .sorted(Comparator.comparing(cable -> cable.near().label(), Words.NATURAL_ORDER))
            .toList();
    try (SequenceWriter csv =
        new CsvMapper()
            .writer(CsvSchema.emptySchema().withLineSeparator("\r\n"))
            .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
            .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .writeValues(new OutputStreamWriter(out, UTF_8))) {
      csv.write(HEADER);
      for (Cable cable : cables) {
        csv.write(
            Stream.of(cable.near(), cable.far())
                .flatMap(end -> Stream.of(end.nodeName(), end.port().name()))
                .map(PlainText::forSpreadsheet)
                .toList());
      }
    }
  }
}

package io.rdmabench.cli.cvs;

import static io.rdmabench.crds.spec.Operation.Read;
import static io.rdmabench.crds.spec.Operation.Write;
import static io.rdmabench.model.input.SchemaValidator.isPlaceholder;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code expected_results}, which is keyed by test, then by case, then by message size. */
final class ExpectedResults {
  private static final String ROOT = "expected_results";
  static final String BATCH = "TRANSFER_SIZE";
  static final String QUEUE_PAIRS = "QP_COUNT";

  /** It only sizes MORI's first buffer, and is not the message size. */
  private static final String BUFFER = "BUFF_SIZE";

  private static final Map<String, Operation> OPERATIONS =
      Map.of("io_read", Read, "read", Read, "io_write", Write, "write", Write);

  /** A latency threshold gets a note if it implies this much more than the bandwidth threshold. */
  private static final double MUCH_STRICTER = 1.05;

  private final ImportNotes notes;
  private final List<CvsThreshold> thresholds = new ArrayList<>();

  private ExpectedResults(ImportNotes notes) {
    this.notes = notes;
  }

  static List<CvsThreshold> of(JsonNode config, ImportNotes notes) {
    var reader = new ExpectedResults(notes);
    for (var test : entries(ROOT, config.path(ROOT))) {
      reader.readTest(ROOT + "." + test.getKey(), test.getKey(), test.getValue());
    }
    if (reader.thresholds.isEmpty()) {
      notes.remark("The file gives no threshold for reads or writes.");
    }
    return reader.thresholds;
  }

  static boolean isImported(String test) {
    return OPERATIONS.containsKey(test);
  }

  private void readTest(String path, String test, JsonNode cases) {
    Operation operation = OPERATIONS.get(test);
    if (operation == null) {
      notes.notCarried(
          path,
          test.startsWith("ibgda")
              ? "the GPU starts these transfers (IBGDA), and rdmabench starts all from the CPU."
              : "only io_read and io_write have a counterpart.");
      return;
    }
    for (Map.Entry<String, JsonNode> entry : entries(path, cases)) {
      String here = path + "." + entry.getKey();
      Map<String, String> parameters = parameters(entry.getKey());
      if (!parameters.containsKey(BATCH)) {
        notes.notCarried(
            here,
            "its key names no batch size. Write it like"
                + " BUFF_SIZE:16384,TRANSFER_SIZE:128,QP_COUNT:1.");
        continue;
      }
      for (String name : parameters.keySet()) {
        if (!Set.of(BATCH, QUEUE_PAIRS, BUFFER).contains(name)) {
          notes.notCarried(
              name + " in " + here, "it is not known, and the thresholds apply without it.");
        }
      }
      int batchSize = count(here, parameters.get(BATCH));
      Integer queuePairs =
          parameters.containsKey(QUEUE_PAIRS) ? count(here, parameters.get(QUEUE_PAIRS)) : null;
      for (Map.Entry<String, JsonNode> size : entries(here, entry.getValue())) {
        String sizePath = here + "." + size.getKey();
        int bytes = count(here, size.getKey());
        JsonNode limits = size.getValue();
        noteUnknownKeys(sizePath, limits);
        BigDecimal bandwidth = limit(sizePath + ".max_bw", limits.path("max_bw"), "GB/s");
        BigDecimal latency = limit(sizePath + ".avg_lat", limits.path("avg_lat"), "microseconds");
        add(
            sizePath,
            new CvsThreshold(operation, batchSize, queuePairs, bytes, bandwidth, latency));
      }
    }
  }

  private void noteUnknownKeys(String path, JsonNode limits) {
    for (var limit : entries(path, limits)) {
      if (!limit.getKey().equals("max_bw") && !limit.getKey().equals("avg_lat")) {
        notes.notCarried(path + "." + limit.getKey(), "only max_bw and avg_lat are thresholds.");
      }
    }
  }

  private void add(String path, CvsThreshold threshold) {
    BigDecimal bandwidth = threshold.gigabytesPerSecond();
    BigDecimal latency = threshold.batchMicros();
    if (bandwidth == null && latency == null) {
      notes.notCarried(path, "it has no limit.");
      return;
    }
    thresholds.add(threshold);
    if (bandwidth != null && latency != null) {
      double batchBytes = (double) threshold.batchSize() * threshold.messageSizeBytes();
      double implied = batchBytes / latency.doubleValue() / 1e3;
      if (implied > MUCH_STRICTER * bandwidth.doubleValue()) {
        notes.remark(
            "%s.avg_lat: a batch in %s takes %s GB/s (%s), far more than max_bw asks. Check that your links can carry it."
                .formatted(
                    path,
                    Figures.micros(latency.doubleValue()),
                    Figures.number(implied),
                    Figures.gbps(8 * implied)));
      }
    }
  }

  /**
   * Parses a case's key. The code of CVS reads NAME:value pairs. Its manual also shows
   * "buffer,batch,queue pairs", and a batch size alone.
   */
  private static Map<String, String> parameters(String key) {
    List<String> parts = Stream.of(key.split(",", -1)).map(String::strip).toList();
    if (key.matches("[0-9, ]+")) {
      return switch (parts.size()) {
        case 1 -> Map.of(BATCH, parts.getFirst());
        case 3 -> Map.of(BATCH, parts.get(1), QUEUE_PAIRS, parts.get(2));
        default -> Map.of();
      };
    }
    var parameters = new LinkedHashMap<String, String>();
    for (String part : parts) {
      String[] pair = part.split(":", 2);
      parameters.put(pair[0].strip().toUpperCase(Locale.ROOT), pair.length == 2 ? pair[1] : "");
    }
    return parameters;
  }

  /** Returns the fields of an object, except placeholders, which get their own notes. */
  private static List<Map.Entry<String, JsonNode>> entries(String path, JsonNode object) {
    if (!object.isObject() && !object.isMissingNode() && !isPlaceholder(object.asText())) {
      throw new InvalidInputException(
          "%s must be an object: expected_results goes by test, case and message size to max_bw and avg_lat."
              .formatted(path));
    }
    return object.propertyStream().filter(entry -> !isPlaceholder(entry.getKey())).toList();
  }

  private static int count(String path, String text) {
    long count = text.strip().matches("[0-9]{1,10}") ? Long.parseLong(text.strip()) : 0;
    if (count == 0 || count > Sizes.GIB) {
      throw new InvalidInputException(
          path,
          "\"%s\" is not a count or a size. Write a whole number from 1 to %d."
              .formatted(text, Sizes.GIB));
    }
    return (int) count;
  }

  private static @Nullable BigDecimal limit(String path, JsonNode value, String unit) {
    String text = value.asText().strip();
    if (value.isMissingNode() || isPlaceholder(text)) {
      return null;
    } else if (!text.matches("[0-9]{1,9}(\\.[0-9]{0,9})?([eE][-+]?[0-9])?")
        || new BigDecimal(text).signum() == 0) {
      throw new InvalidInputException(
          path,
          "%s is not a limit. Write a number of %s above zero, with no unit, like \"45.5\"."
              .formatted(value, unit));
    }
    return new BigDecimal(text);
  }
}

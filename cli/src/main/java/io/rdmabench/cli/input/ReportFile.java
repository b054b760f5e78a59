package io.rdmabench.cli.input;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.MappingErrors;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Reads a saved report as it streams by, since one may take gigabytes. */
public final class ReportFile {
  private static final int HEAD_BYTES = 64 * 1024;

  /** Several times the report of the largest run. */
  private static final long MAX_BYTES = 32 * Sizes.GIB;

  private static final String SAVE_AGAIN = "Save it again with -o json.";

  private ReportFile() {}

  /** The name is for messages. */
  public static Report read(String name, InputStream content) throws IOException {
    var input = new BufferedInputStream(content);
    input.mark(HEAD_BYTES);
    checkHead(name, input.readNBytes(HEAD_BYTES));
    input.reset();
    ObjectMapper mapper =
        Json.forManyResults()
            .registerModule(new RequiredFields())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    mapper
        .getFactory()
        .setStreamReadConstraints(
            StreamReadConstraints.builder().maxDocumentLength(MAX_BYTES).build());
    try (JsonParser parser =
        mapper.createParser(input).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)) {
      try {
        Report report = mapper.readValue(parser, Report.class);
        checkType(name, "kind", report.kind());
        checkType(name, "apiVersion", report.apiVersion());
        return report;
      } catch (JsonProcessingException e) {
        // The stream itself may have refused, as one that unpacks does.
        throw e.getCause() instanceof InvalidInputException refusal
            ? refusal
            : new InvalidInputException(name + " " + explain(e, parser, input));
      }
    }
  }

  /** Tells another kind of file, and another version, before their other fields confuse matters. */
  private static void checkHead(String name, byte[] head) throws IOException {
    try (JsonParser parser = Json.MAPPER.createParser(head)) {
      if (!startsAnObject(parser)) {
        throw new InvalidInputException(
            "%s is %s. Save a report with -o json."
                .formatted(name, head.length == 0 ? "empty" : "not a report in JSON"));
      }
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.VALUE_STRING) {
          checkType(name, field, parser.getText());
        }
        parser.skipChildren();
      }
    } catch (JsonProcessingException pastTheHead) {
      // Reading the whole file tells whether it is at fault.
    }
  }

  private static boolean startsAnObject(JsonParser parser) throws IOException {
    try {
      return parser.nextToken() == JsonToken.START_OBJECT;
    } catch (JsonProcessingException notJson) {
      return false;
    }
  }

  private static void checkType(String name, String field, String value) {
    if (field.equals("kind") && !value.equals(Report.KIND)) {
      throw new InvalidInputException(
          "%s is of kind \"%s\", and a report is an %s. Save one with: kubectl rdmabench report NAME -o json"
              .formatted(name, value, Report.KIND));
    } else if (field.equals("apiVersion")
        && value.startsWith(RdmaBenchmark.GROUP + "/")
        && !value.equals(RdmaBenchmark.API_VERSION)) {
      throw new InvalidInputException(
          "%s is from a newer version: its apiVersion is %s, and this rdmabench reads %s. Upgrade rdmabench."
              .formatted(name, value, RdmaBenchmark.API_VERSION));
    }
  }

  /** A file that ends within a word or a number is a mistake of syntax to the parser. */
  private static boolean ranOut(JsonProcessingException error, JsonParser parser, InputStream rest)
      throws IOException {
    return error.getOriginalMessage().contains("end-of-input")
        || ((error instanceof StreamReadException
                || error.getCause() instanceof StreamReadException)
            && !parser.getParsingContext().inRoot()
            && !error.getOriginalMessage().contains("('}'")
            && parser.releaseBuffered(OutputStream.nullOutputStream()) == 0
            && rest.read() == -1);
  }

  private static String explain(JsonProcessingException error, JsonParser parser, InputStream rest)
      throws IOException {
    JsonLocation where = parser.currentLocation();
    String path =
        error instanceof JsonMappingException mapping
            ? MappingErrors.path("", mapping).replaceFirst("^\\.", "")
            : "";
    if (error.getOriginalMessage().contains("exceeds the maximum allowed")) {
      return "is beyond a limit in line %d: %s."
          .formatted(where.getLineNr(), error.getOriginalMessage().replaceFirst(", from `.*", ")"));
    } else if (ranOut(error, parser, rest)) {
      return "is cut short: it ends in line %d, in the middle of the report. Copy it again, or save it again with -o json."
          .formatted(where.getLineNr());
    } else if (error instanceof InvalidFormatException wrong && wrong.getTargetType().isEnum()) {
      return "has \"%s\" at %s, which this rdmabench does not know. If it is from a newer version, upgrade rdmabench."
          .formatted(wrong.getValue(), path);
    } else if (error.getOriginalMessage().startsWith("Missing required")
        || error.getOriginalMessage().startsWith("Invalid `null`")) {
      return "is not a whole report: %s is missing. %s".formatted(path, SAVE_AGAIN);
    } else if (parser.getParsingContext().inRoot()
        || error.getOriginalMessage().startsWith("Trailing")) {
      return "goes on after the report, in line %d. Give each report a file of its own, with nothing else in it."
          .formatted(where.getLineNr());
    }
    return "is damaged in line %d%s. %s"
        .formatted(where.getLineNr(), path.isEmpty() ? "" : ", at " + path, SAVE_AGAIN);
  }
}

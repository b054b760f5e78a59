package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.measurement.MeasurementMapper;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a saved report as a stream, since it may take gigabytes. It wraps the JSON parser to see
 * the kind and apiVersion, and to say where an error is.
 */
final class ReportFile extends JsonParserDelegate {
  /** Several times the report of the largest run. */
  private static final long MAX_BYTES = 32 * Sizes.GIB;

  private final String name;
  private boolean sawKind;

  private ReportFile(String name, JsonParser parser) {
    super(parser);
    this.name = name;
  }

  /** The name is for error messages. The stream is left open. */
  static Report read(String name, InputStream content) throws IOException {
    ObjectMapper mapper =
        MeasurementMapper.create().setAnnotationIntrospector(new RequiredFields());
    mapper
        .getFactory()
        .setStreamReadConstraints(
            StreamReadConstraints.builder().maxDocumentLength(MAX_BYTES).build());
    try (var file =
        new ReportFile(
            name, mapper.createParser(content).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE))) {
      return file.parse(mapper);
    }
  }

  private Report parse(ObjectMapper mapper) throws IOException {
    Report report = null;
    boolean started = false;
    try {
      if (nextToken() == null) {
        throw invalid("is empty. Save a report with -o json.");
      }
      started = hasToken(JsonToken.START_OBJECT);
      report = started ? mapper.readValue(this, Report.class) : null;
      if (report != null && nextToken() == null) {
        return report;
      }
    } catch (JsonProcessingException e) {
      if (started && report == null) {
        InvalidInputException error = explain(e);
        if (e instanceof MismatchedInputException) {
          readOnToKind();
        }
        throw error;
      }
    }
    throw invalid(
        started
            ? "goes on after the report, in line %d. Give each report a file of its own, with nothing else in it."
                .formatted(currentLocation().getLineNr())
            : "is not a report in JSON. Save a report with -o json.");
  }

  /** Checks kind and apiVersion as they are read, since a wrong one explains any later error. */
  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    JsonToken token = super.nextToken();
    JsonStreamContext where = getParsingContext();
    if (token == JsonToken.VALUE_STRING && where.inObject() && where.getNestingDepth() == 1) {
      checkType(currentName(), getText());
    }
    return token;
  }

  private void checkType(String field, String value) {
    sawKind |= field.equals("kind");
    if (field.equals("kind") && !value.equals(Report.KIND)) {
      throw invalid(
          "is of kind \"%s\", and a report is an %s. Save one with: kubectl rdmabench report NAME -o json"
              .formatted(value, Report.KIND));
    } else if (field.equals("apiVersion")
        && value.startsWith(RdmaBenchmark.GROUP + "/")
        && !value.equals(RdmaBenchmark.API_VERSION)) {
      throw invalid(
          "is from a newer version: its apiVersion is %s, and this rdmabench reads %s. Upgrade rdmabench."
              .formatted(value, RdmaBenchmark.API_VERSION));
    }
  }

  /** Another kind of JSON may fail at a field that comes before its kind. */
  private void readOnToKind() throws IOException {
    try {
      while (!sawKind && nextToken() != null) {
        // nextToken checks the kind.
      }
    } catch (JsonProcessingException e) {
      // The first error is the one to report.
    }
  }

  private InvalidInputException explain(JsonProcessingException error) throws IOException {
    if (error.getCause() instanceof IOException cause
        && !(cause instanceof JsonProcessingException)) {
      throw cause;
    }
    int line = currentLocation().getLineNr();
    String path = error instanceof JsonMappingException mapping ? path(mapping) : "";
    return switch (requireNonNullElse(error.getCause(), error)) {
      case InvalidInputException invalid -> invalid;
      case StreamConstraintsException limit ->
          invalid(
              "is beyond a limit in line %d: %s."
                  .formatted(line, limit.getOriginalMessage().replaceFirst(", from `.*", ")")));
      // Only some truncations give a JsonEOFException. At the end of input, the source is null.
      case Throwable _ when getInputSource() == null ->
          invalid(
              "is cut short: it ends in line %d, in the middle of the report. Copy it again, or save it again with -o json."
                  .formatted(line));
      case InvalidFormatException wrong when wrong.getTargetType().isEnum() ->
          invalid(
              "has \"%s\" at %s, which this rdmabench does not know. If it is from a newer version, upgrade rdmabench."
                  .formatted(wrong.getValue(), path));
      case InvalidNullException _ ->
          invalid(
              "is not a whole report: %s is missing. Save it again with -o json.".formatted(path));
      default ->
          invalid(
              "is damaged in line %d%s. Save it again with -o json."
                  .formatted(line, path.isEmpty() ? "" : ", at " + path));
    };
  }

  private static String path(JsonMappingException error) {
    var path = new StringBuilder();
    for (JsonMappingException.Reference step : error.getPath()) {
      path.append(
          step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName());
    }
    return path.isEmpty() ? "" : path.substring(1);
  }

  private InvalidInputException invalid(String message) {
    return new InvalidInputException(name + " " + message);
  }
}

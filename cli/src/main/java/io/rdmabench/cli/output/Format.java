package io.rdmabench.cli.output;

import static java.util.stream.Collectors.joining;

import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/** The forms of output. */
public enum Format {
  TEXT,
  JSON,
  HTML,
  CSV,
  JUNIT,
  ZIP;

  /** Those that every command has. */
  public static final List<Format> PLAIN = List.of(TEXT, JSON);

  /** Reads the value of -o, which in perftest is a count of reads. */
  public static Format parse(String text) {
    return parse(text, PLAIN);
  }

  private static Format parse(String text, List<Format> allowed) {
    return allowed.stream()
        .filter(format -> format.label().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "\"%s\" is not a format here. Use one of: %s.%s"
                        .formatted(
                            text,
                            allowed.stream().map(Format::label).collect(joining(", ")),
                            text.matches("[0-9]+") ? " perftest's -o is --outs here." : "")));
  }

  /** What a name in lower case ends in. */
  static Format ofFileName(String name) {
    return switch (name.contains(".") ? name.substring(name.lastIndexOf('.')) : "") {
      case ".json" -> JSON;
      case ".html", ".htm" -> HTML;
      case ".csv" -> CSV;
      case ".xml", ".junit" -> JUNIT;
      case ".zip" -> ZIP;
      default -> TEXT;
    };
  }

  /** For a resource, text is YAML. */
  public String ofResource(Object resource) {
    return this == JSON
        ? Json.MAPPER.valueToTree(resource).toPrettyString() + "\n"
        : ResourceFile.toYaml(resource);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Takes every format, for a command that prints a report. */
  static final class Any implements CommandLine.ITypeConverter<Format> {
    @Override
    public Format convert(String text) {
      return parse(text, List.of(values()));
    }
  }
}

package io.rdmabench.cli.output;

import static java.util.stream.Collectors.joining;

import io.rdmabench.report.Format;
import java.util.List;
import picocli.CommandLine;

/** Reads the value of {@code -o}, for a command that prints a report in any format. */
public final class FormatConverter implements CommandLine.ITypeConverter<Format> {
  @Override
  public Format convert(String text) {
    return parse(text, List.of(Format.values()));
  }

  /** Reads it for a command that prints only text or JSON. */
  public static Format plain(String text) {
    return parse(text, Format.PLAIN);
  }

  private static Format parse(String text, List<Format> allowed) {
    for (Format format : allowed) {
      if (format.label().equalsIgnoreCase(text)) {
        return format;
      }
    }
    throw new CommandLine.TypeConversionException(
        "\"%s\" is not a format here. Use one of: %s."
            .formatted(text, allowed.stream().map(Format::label).collect(joining(", "))));
  }
}

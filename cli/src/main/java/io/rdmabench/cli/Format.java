package io.rdmabench.cli;

import java.util.stream.Stream;
import picocli.CommandLine;

/** The forms of output. */
enum Format {
  TEXT,
  JSON;

  /** Reads the value of -o, which in perftest is a count of reads. */
  static Format parse(String text) {
    return Stream.of(values())
        .filter(format -> format.name().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "\"%s\" is not a format. Use text or json.%s"
                        .formatted(
                            text, text.matches("[0-9]+") ? " perftest's -o is --outs here." : "")));
  }
}

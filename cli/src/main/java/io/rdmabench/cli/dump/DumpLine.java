package io.rdmabench.cli.dump;

import io.rdmabench.model.input.InvalidInputException;
import org.apache.commons.lang3.StringUtils;

/**
 * A line of a dump, without the space around it.
 *
 * @param isUnfinished whether the file ends in it, with no line break
 */
record DumpLine(String file, int number, String text, boolean isUnfinished) {
  private static final int MAX_QUOTED_LENGTH = 60;

  /** The complaint continues a sentence whose subject is the line. */
  InvalidInputException error(String complaint) {
    return new InvalidInputException("%s, line %d, %s".formatted(file, number, complaint));
  }

  InvalidInputException isNotFrom(String tool) {
    return error(
        isUnfinished
            ? "is cut short: %s. Copy the whole file again.".formatted(quoted())
            : "is not as %s prints it: %s. Save that output again, with nothing else in the file."
                .formatted(tool, quoted()));
  }

  String quoted() {
    return "\"%s\""
        .formatted(StringUtils.abbreviate(text.replaceAll("\\s+", " "), MAX_QUOTED_LENGTH));
  }
}

package io.rdmabench.model.input;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One thing that is wrong with a user's input.
 *
 * @param path the field or flag, such as {@code spec.tests[0].threads}; empty if the error is about
 *     the input as a whole
 * @param message names the value and the remedy
 * @param isOfValueAlone whether it holds whatever the other fields say
 */
public record FieldError(String path, String message, boolean isOfValueAlone) {
  private static final Pattern PART = Pattern.compile("(spec\\.template\\.)?spec\\.[^.]+");

  public FieldError(String path, String message) {
    this(path, message, false);
  }

  /**
   * Whether this error may come only from leaving out the other's value: both are in one test, say.
   */
  boolean mayFollowFrom(FieldError other) {
    Matcher part = PART.matcher(path);
    return !isOfValueAlone && (!part.lookingAt() || other.path.startsWith(part.group()));
  }

  FieldError mapPath(UnaryOperator<String> rename) {
    return path.isEmpty() ? this : new FieldError(rename.apply(path), message, isOfValueAlone);
  }

  /** A message that starts with "is" or "has" continues the sentence that the path begins. */
  @Override
  public String toString() {
    if (path.isEmpty()) {
      return message;
    }
    return path + (message.startsWith("is ") || message.startsWith("has ") ? " " : ": ") + message;
  }
}

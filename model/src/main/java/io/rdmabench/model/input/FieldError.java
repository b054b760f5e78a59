package io.rdmabench.model.input;

import java.util.function.UnaryOperator;

/**
 * One thing that is wrong with a user's input.
 *
 * @param path the field or flag, such as {@code spec.tests[0].threads}; empty if the error is about
 *     the input as a whole
 * @param message names the value and the remedy
 */
public record FieldError(String path, String message) {
  FieldError mapPath(UnaryOperator<String> rename) {
    return path.isEmpty() ? this : new FieldError(rename.apply(path), message);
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

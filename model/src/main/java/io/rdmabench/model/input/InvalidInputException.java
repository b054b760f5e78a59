package io.rdmabench.model.input;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Input that cannot be used, with every mistake found. Each names the place, the value and the
 * remedy.
 */
public final class InvalidInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String[] messages;

  public InvalidInputException(List<String> mistakes) {
    super(String.join("\n", mistakes));
    this.messages = mistakes.toArray(String[]::new);
  }

  public InvalidInputException(String mistake) {
    this(List.of(mistake));
  }

  public List<String> messages() {
    return List.of(messages);
  }

  /** The same mistakes in other words. */
  public InvalidInputException reworded(UnaryOperator<String> wording) {
    return new InvalidInputException(messages().stream().map(wording).toList());
  }
}

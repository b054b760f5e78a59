package io.rdmabench.crds.encoding;

import java.util.List;

/**
 * Input that cannot be used, with every mistake found. Each names the place, the value and the
 * remedy.
 */
public final class InvalidInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidInputException(List<String> mistakes) {
    super(String.join("\n", mistakes));
  }

  public InvalidInputException(String mistake) {
    super(mistake);
  }
}

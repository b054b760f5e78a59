package io.rdmabench.model.input;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.UnaryOperator;

/** Input that cannot be used, with every error that was found in it. */
public final class InvalidInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient List<FieldError> errors;

  public InvalidInputException(List<FieldError> errors) {
    super(errors.stream().map(FieldError::toString).collect(joining("\n")));
    this.errors = List.copyOf(errors);
  }

  public InvalidInputException(String path, String message) {
    this(List.of(new FieldError(path, message)));
  }

  /** For an error that is about no one field. */
  public InvalidInputException(String message) {
    this("", message);
  }

  public List<String> messages() {
    return errors.stream().map(FieldError::toString).toList();
  }

  /** Returns the same errors, with each field named as the user knows it: by its flag, say. */
  public InvalidInputException mapPaths(UnaryOperator<String> rename) {
    return new InvalidInputException(errors.stream().map(error -> error.mapPath(rename)).toList());
  }

  /** Runs a check, and returns its errors. */
  static List<FieldError> errorsOf(Runnable check) {
    try {
      check.run();
      return List.of();
    } catch (InvalidInputException e) {
      return e.errors;
    }
  }

  /** Runs every check, and throws the errors of all. */
  public static void checkAll(List<Runnable> checks) {
    List<FieldError> all = checks.stream().flatMap(check -> errorsOf(check).stream()).toList();
    if (!all.isEmpty()) {
      throw new InvalidInputException(all);
    }
  }
}

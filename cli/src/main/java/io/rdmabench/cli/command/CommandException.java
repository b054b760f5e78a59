package io.rdmabench.cli.command;

/** A command failed although its input was valid. The message includes the remedy. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }
}

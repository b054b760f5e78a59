package io.rdmabench.cli.command;

/**
 * A command could not do its work, through no mistake in its input. The message holds the remedy.
 */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }
}

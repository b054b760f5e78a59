package io.rdmabench.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.report.view.PlainText;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * A command that returns its exit code. Results go to {@link #out}, and all else to {@link #err}.
 */
public abstract class Subcommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec command;

  protected final PrintWriter out() {
    return requireNonNull(command).commandLine().getOut();
  }

  protected final PrintWriter err() {
    return requireNonNull(command).commandLine().getErr();
  }

  /** Prints a line of progress. It is escaped, since it may quote a peer or a file. */
  protected final void log(String line) {
    err().println(PlainText.escape(line));
  }

  /** The release that the jar's manifest names. */
  public static String version() {
    return requireNonNullElse(Subcommand.class.getPackage().getImplementationVersion(), "unknown");
  }
}

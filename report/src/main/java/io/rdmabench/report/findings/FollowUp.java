package io.rdmabench.report.findings;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.report.view.PlainText;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What only the command that prints a report knows: what a rerun showed, and how to measure again.
 *
 * @param remarks whole sentences
 * @param command a line for the shell; empty if there is none
 */
public record FollowUp(List<String> remarks, String leadIn, String command) {
  public static final FollowUp NONE = new FollowUp(List.of(), "", "");

  /** The command is asked for only if the run has ended and did not pass. */
  public static FollowUp of(Phase phase, Supplier<String> command) {
    return switch (phase) {
      case Failed ->
          new FollowUp(List.of(), "After the repair, measure again with:", command.get());
      case Error, Cancelled ->
          new FollowUp(List.of(), "Measure what is missing with:", command.get());
      case Queued, Starting, Running, Passed -> NONE;
    };
  }

  public FollowUp after(List<String> sentences) {
    return new FollowUp(
        Stream.concat(sentences.stream(), remarks.stream()).toList(), leadIn, command);
  }

  /** The remarks and the command, escaped for a terminal. */
  public List<String> lines() {
    Stream<String> next = command.isEmpty() ? Stream.empty() : Stream.of(leadIn, "  " + command);
    return Stream.concat(remarks.stream(), next).map(PlainText::escape).toList();
  }
}

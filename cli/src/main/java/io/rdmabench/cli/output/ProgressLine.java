package io.rdmabench.cli.output;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.Progress;
import io.rdmabench.model.finding.Words;
import io.rdmabench.report.view.PlainText;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows how far a benchmark is: one line that is redrawn on a terminal, and elsewhere a line for
 * each new phase or tenth of the run.
 */
public final class ProgressLine {
  private static final String CLEAR_LINE = "\r\u001b[K";

  // A line that wrapped could not be drawn over.
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";

  private static final int BAR_CELLS = 20;
  private static final int PERCENT_PER_LINE = 10;

  private final PrintWriter err;
  private final boolean redraws;
  private final Set<String> notedSuspects = new HashSet<>();
  private String lastStep = "";

  public ProgressLine(PrintWriter err, boolean redraws) {
    this.err = err;
    this.redraws = redraws;
  }

  public void show(BenchmarkStatus status, Duration elapsed) {
    Phase phase = requireNonNullElse(status.phase(), Phase.Queued);
    int percent =
        status.summary() == null
            ? 0
            : Integer.parseInt(status.summary().progress().replace("%", ""));
    noteSuspects(status.progress());
    show(
        phase, percent, requireNonNullElse(status.message(), "Waiting for the operator."), elapsed);
  }

  public void show(Phase phase, int percent, String text, Duration elapsed) {
    String message = PlainText.escape(text);
    String time =
        String.format(Locale.ROOT, "%d:%02d", elapsed.toMinutes(), elapsed.toSecondsPart());
    // A log gets no line for each runner that becomes ready.
    String step =
        switch (phase) {
          case Running ->
              phase
                  + " "
                  + percent / PERCENT_PER_LINE
                  + message.replaceAll("[0-9]|(?<=round)s| (About|Suspects) .*", "");
          case Starting ->
              phase + message.replaceAll("^[0-9]+ of [0-9]+ hosts? |(?<=aiting) for .*", "");
          default -> phase + message;
        };
    if (redraws) {
      int done = percent * BAR_CELLS / 100;
      err.print(
          CLEAR_LINE
              + WRAP_OFF
              + "%s [%s%s] %d%% %s: %s"
                  .formatted(
                      time, "#".repeat(done), "-".repeat(BAR_CELLS - done), percent, phase, message)
              + WRAP_ON);
      err.flush();
    } else if (!step.equals(lastStep)) {
      err.println(
          "%s %s%s: %s"
              .formatted(time, phase, phase == Phase.Running ? " " + percent + "%" : "", message));
    }
    lastStep = step;
  }

  /** Each gets a line that stays, since the one that is redrawn may be cut off. */
  public void noteSuspects(@Nullable Progress progress) {
    List<String> fresh =
        Optional.ofNullable(progress).map(Progress::suspects).orElse(List.of()).stream()
            .filter(notedSuspects::add)
            .toList();
    if (!fresh.isEmpty()) {
      note("Suspect, until the verdict says more: %s.".formatted(Words.list(fresh)));
    }
  }

  public void note(String text) {
    clear();
    err.println(PlainText.escape(text));
  }

  public void clear() {
    if (redraws) {
      err.print(CLEAR_LINE);
      err.flush();
    }
  }
}

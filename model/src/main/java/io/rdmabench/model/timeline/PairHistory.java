package io.rdmabench.model.timeline;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of the table, round by round: its graded figure, or that its traffic failed. */
public final class PairHistory {
  private static final Comparator<Problem> MOST_TELLING_FIRST =
      Comparator.comparing((Problem problem) -> problem.cause() != Problem.Cause.PayloadCorrupt)
          .thenComparingInt(Problem::round);

  private final Endpoint client;
  private final Endpoint server;
  private final ByRound values = new ByRound();
  private @Nullable ByRound failures;
  private @Nullable Problem problem;

  PairHistory(Endpoint client, Endpoint server) {
    this.client = client;
    this.server = server;
  }

  public Endpoint client() {
    return client;
  }

  public Endpoint server() {
    return server;
  }

  public PortPair pair() {
    return new PortPair(client.id(), server.id());
  }

  public ByRound values() {
    return values;
  }

  public IntStream failedRounds() {
    return failures == null ? IntStream.empty() : failures.rounds();
  }

  /** The rounds in which it was measured or failed, in order. */
  public IntStream rounds() {
    return failures == null
        ? values.rounds()
        : IntStream.concat(values.rounds(), failures.rounds()).sorted();
  }

  /** The failure that stands for all: the first corrupt message, or else the first of any kind. */
  public Optional<Problem> problem() {
    return Optional.ofNullable(problem);
  }

  void addFailure(Problem failure) {
    if (failures == null) {
      failures = new ByRound();
    }
    failures.merge(failure.round(), 1, Math::max);
    if (problem == null || MOST_TELLING_FIRST.compare(failure, problem) < 0) {
      problem = failure;
    }
  }
}

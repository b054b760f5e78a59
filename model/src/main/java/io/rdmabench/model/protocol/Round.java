package io.rdmabench.model.protocol;

import io.rdmabench.model.workload.FlowGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of pairs that are measured at once.
 *
 * @param number counts from 1, and skips a round that has no pair left
 * @param clients the nodes that have steps in it, all of which must say that they have finished
 * @param retestPass 0 while the patterns run; then 1 for the first set of retests, and so on
 * @param retests the rounds that remain of this pass, starting with this one
 * @param storageRound its position among the rounds of the storage tests, if it is one of them
 */
public record Round(
    int number,
    Instant startedAt,
    Instant deadline,
    List<String> clients,
    int retestPass,
    List<List<FlowGroup>> retests,
    @Nullable Integer storageRound) {
  /** Its deadline, if its time is counted from this moment at the earliest. */
  public Instant deadlineFrom(Instant moment) {
    return moment.isAfter(startedAt)
        ? deadline.plus(Duration.between(startedAt, moment))
        : deadline;
  }

  public Round withDeadline(Instant deadline) {
    return new Round(number, startedAt, deadline, clients, retestPass, retests, storageRound);
  }
}

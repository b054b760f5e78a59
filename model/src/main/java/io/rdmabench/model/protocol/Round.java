package io.rdmabench.model.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rdmabench.model.workload.FlowGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of measurements that run at the same time. The next round starts when all have ended. */
public sealed interface Round {
  /** A round of the plan's traffic patterns. Its pairs follow from its number. */
  record Planned(Header header) implements Round {}

  /**
   * A round of experiments.
   *
   * @param pass counts from 1. The judge chooses the pairs of each pass.
   * @param remaining the rounds that remain of this pass, starting with this one
   */
  record Retest(Header header, int pass, List<List<FlowGroup>> remaining) implements Round {}

  /** A round of the storage tests, at this position among them. */
  record Storage(Header header, int position) implements Round {}

  /**
   * What every kind of round has.
   *
   * @param number counts from 1, and skips a planned round that has no pair left
   * @param clients the nodes that have steps in it, all of which must report that they have
   *     finished
   */
  record Header(int number, Instant startedAt, Instant deadline, List<String> clients) {}

  Header header();

  default int number() {
    return header().number();
  }

  default Instant deadline() {
    return header().deadline();
  }

  default List<String> clients() {
    return header().clients();
  }

  /** The deadline, if the round's time starts to count no earlier than this. */
  default Instant deadlineFrom(Instant start) {
    Duration delay = Duration.between(header().startedAt(), start);
    return delay.isPositive() ? deadline().plus(delay) : deadline();
  }

  default Round withDeadline(Instant deadline) {
    var header = new Header(number(), header().startedAt(), deadline, clients());
    return switch (this) {
      case Planned _ -> new Planned(header);
      case Retest retest -> new Retest(header, retest.pass(), retest.remaining());
      case Storage storage -> new Storage(header, storage.position());
    };
  }

  /** A round as JSON, in the form that release 0.1.0 stored in checkpoints. */
  record StoredRound(
      int number,
      Instant startedAt,
      Instant deadline,
      List<String> clients,
      int retestPass,
      List<List<FlowGroup>> retests,
      @Nullable Integer storageRound) {}

  @JsonValue
  default StoredRound toStored() {
    return switch (this) {
      case Planned _ -> stored(0, List.of(), null);
      case Retest retest -> stored(retest.pass(), retest.remaining(), null);
      case Storage storage -> stored(0, List.of(), storage.position());
    };
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Round fromStored(StoredRound stored) {
    var header =
        new Header(stored.number(), stored.startedAt(), stored.deadline(), stored.clients());
    if (stored.storageRound() != null) {
      return new Storage(header, stored.storageRound());
    }
    return stored.retestPass() > 0
        ? new Retest(header, stored.retestPass(), stored.retests())
        : new Planned(header);
  }

  private StoredRound stored(int pass, List<List<FlowGroup>> retests, @Nullable Integer position) {
    return new StoredRound(
        number(), header().startedAt(), deadline(), clients(), pass, retests, position);
  }
}

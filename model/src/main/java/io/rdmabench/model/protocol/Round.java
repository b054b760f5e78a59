package io.rdmabench.model.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rdmabench.model.workload.FlowGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of measurements that run at the same time. The next round starts when all have ended. */
public sealed interface Round {
  /**
   * A round in which some nodes ask the InfiniBand switches.
   *
   * @param closing whether it comes after the verbs tests, and not before them
   */
  record Survey(Header header, List<SurveyStep> steps, boolean closing) implements Round {}

  /**
   * A round of the plan's traffic patterns.
   *
   * @param surveys how many rounds came before the first of these
   */
  record Planned(Header header, int surveys) implements Round {
    /** Counts from 1. The round's pairs follow from it. */
    public int position() {
      return number() - surveys;
    }
  }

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
      case Survey survey -> new Survey(header, survey.steps(), survey.closing());
      case Planned planned -> new Planned(header, planned.surveys());
      case Retest retest -> new Retest(header, retest.pass(), retest.remaining());
      case Storage storage -> new Storage(header, storage.position());
    };
  }

  /** A round as JSON, in a form that includes what release 0.1.0 stored in checkpoints. */
  record StoredRound(
      int number,
      Instant startedAt,
      Instant deadline,
      List<String> clients,
      int retestPass,
      List<List<FlowGroup>> retests,
      @Nullable Integer storageRound,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) int surveys,
      @Nullable List<SurveyStep> surveySteps,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean closing) {}

  @JsonValue
  default StoredRound toStored() {
    Survey survey = this instanceof Survey own ? own : null;
    Retest retest = this instanceof Retest own ? own : null;
    return new StoredRound(
        number(),
        header().startedAt(),
        deadline(),
        clients(),
        retest == null ? 0 : retest.pass(),
        retest == null ? List.of() : retest.remaining(),
        this instanceof Storage storage ? storage.position() : null,
        this instanceof Planned planned ? planned.surveys() : 0,
        survey == null ? null : survey.steps(),
        survey != null && survey.closing());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Round fromStored(StoredRound stored) {
    var header =
        new Header(stored.number(), stored.startedAt(), stored.deadline(), stored.clients());
    if (stored.storageRound() != null) {
      return new Storage(header, stored.storageRound());
    } else if (stored.surveySteps() != null) {
      return new Survey(header, stored.surveySteps(), stored.closing());
    }
    return stored.retestPass() > 0
        ? new Retest(header, stored.retestPass(), stored.retests())
        : new Planned(header, stored.surveys());
  }
}

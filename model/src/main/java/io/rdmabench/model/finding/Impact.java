package io.rdmabench.model.finding;

import io.rdmabench.crds.status.Finding.Severity;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Reason} means for the verdict, and how its findings are linked to others. Ranks go
 * in steps of ten, so that a new one fits between any two. They need not be unique.
 *
 * @param rank orders the findings of one effect, the lowest first. Causes go before their effects.
 * @param reported the symptom that it reports, if it is about a slow or failed measurement
 * @param caused the symptom that it may cause
 * @param causeRank orders likely causes, the likeliest first: events that were observed, then hard
 *     limits, then settings that only may cost something
 * @param comparesHosts whether it is found by comparing hosts, so that a retry on fewer may miss it
 * @param ofNode whether the fault lies in the node that a finding names, or in its cables. A missed
 *     threshold or a storage server that is down names healthy nodes too.
 */
record Impact(
    Effect effect,
    int rank,
    @Nullable Symptom reported,
    @Nullable Symptom caused,
    int causeRank,
    boolean comparesHosts,
    boolean ofNode) {
  /** The effect on the verdict, the most severe first. */
  enum Effect {
    FAILS(Severity.Failure),
    BLOCKS_PASS(Severity.Warning),
    WARNS(Severity.Warning),
    INFORMS(Severity.Info);

    final Severity severity;

    Effect(Severity severity) {
      this.severity = severity;
    }
  }

  /** A fault in the fabric or in a host. The run ends in Failed. */
  static Impact failure(int rank) {
    return new Impact(Effect.FAILS, rank, null, null, 0, false, false);
  }

  /** Something that was asked for was not measured or judged. The run ends in Error. */
  static Impact error(int rank) {
    return new Impact(Effect.BLOCKS_PASS, rank, null, null, 0, false, false);
  }

  static Impact warning(int rank) {
    return new Impact(Effect.WARNS, rank, null, null, 0, false, false);
  }

  static Impact info(int rank) {
    return new Impact(Effect.INFORMS, rank, null, null, 0, false, false);
  }

  /** The symptom is {@link Symptom#SLOWNESS} or {@link Symptom#FAILED_TRANSFER}. */
  Impact reports(Symptom symptom) {
    return new Impact(effect, rank, symptom, caused, causeRank, comparesHosts, ofNode);
  }

  Impact mayCause(Symptom symptom, int causeRank) {
    return new Impact(effect, rank, reported, symptom, causeRank, comparesHosts, ofNode);
  }

  Impact comparingHosts() {
    return new Impact(effect, rank, reported, caused, causeRank, true, ofNode);
  }

  Impact inNode() {
    return new Impact(effect, rank, reported, caused, causeRank, comparesHosts, true);
  }
}

package io.rdmabench.model.results;

/** The judge's assessment of one pair in one workload, from best to worst. Stored by name. */
public enum Grade {
  /** Within half the tolerance of its reference. */
  Ok,
  /** Further from its reference, but within the tolerance, or with too few pairs to compare. */
  Tolerated,
  /** Slow at first, and normal in a retest. */
  Recovered,
  /** Slow while other pairs ran, though its ports are fast alone. */
  Shared,
  /** Measured, but it has nothing to be compared with. */
  NotCompared,
  /** The judge has not seen it, as in a run that is under way. */
  Ungraded,
  /** A job started on one of its nodes, so the value is ignored. */
  Busy,
  /** The value is ignored: it is above the link rate, or an incast's sum that lacks a flow. */
  Invalid,
  /** It has no value, for a reason that is no fault of the fabric. */
  NotMeasured,
  /** Slow while its ports carried foreign traffic. It neither passes nor fails. */
  Disturbed,
  /** Slow, but not confirmed. It neither passes nor fails. */
  Unconfirmed,
  /** Slower than in the baseline by more than the tolerance. */
  BelowBaseline,
  /** It missed an {@code expect}, or the default share of the ceiling. */
  BelowThreshold,
  /** Slower than its reference by more than the tolerance, always or now and then. */
  Slow,
  /** Its traffic failed. */
  Failed;

  /** Whether the pair calls for attention. */
  public boolean isAbnormal() {
    return compareTo(Invalid) >= 0;
  }

  /** Whether the grade fails its test. */
  public boolean fails() {
    return compareTo(BelowBaseline) >= 0;
  }
}

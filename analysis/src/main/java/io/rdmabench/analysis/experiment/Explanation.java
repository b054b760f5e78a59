package io.rdmabench.analysis.experiment;

/** Why a reading was low. */
public enum Explanation {
  /** It crosses a part that the experiments have shown to be at fault. */
  FAULT,
  /** One of its ports is slow now and then. */
  INTERMITTENT,
  /** More queue pairs or another NUMA node cure it. */
  SETTINGS,
  /** It is slow only beside other flows. */
  SHARED,
  /** It did not happen again. */
  ONCE,
  /** Our own thread stood still, and a later reading took its place. */
  VOID,
  /** Traffic that was not ours may have slowed it. */
  DISTURBED,
  UNCONFIRMED
}

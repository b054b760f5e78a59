package io.rdmabench.model.comparison;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;

/** A finding that failed the earlier run, and what the later run shows about it. */
public record EarlierFailure(FailureStatus status, Finding finding) {
  /** From best to worst. */
  public enum FailureStatus {
    Fixed("Fixed"),
    /** The later run did not repeat all that had failed, or its readings prove nothing. */
    NotTested("Failed earlier and not tested again"),
    StillFailing("Still failing");

    public final String heading;

    FailureStatus(String heading) {
      this.heading = heading;
    }
  }

  /** The part that failed, or the reason if the finding names none. */
  public String label() {
    String part = Subject.labelOf(finding);
    return part.isEmpty() ? finding.reason() : part;
  }
}

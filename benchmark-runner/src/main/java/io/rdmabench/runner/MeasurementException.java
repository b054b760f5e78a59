package io.rdmabench.runner;

import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Problem.Cause;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Something that ends a measurement, in words for the user. */
public final class MeasurementException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Cause kind;
  private final String remedy;
  private final boolean namesLocation;
  private transient @Nullable Observations localObservations;
  private transient @Nullable Observations peerObservations;

  public MeasurementException(Cause kind, String message, String remedy) {
    this(kind, message, remedy, false);
  }

  /** A failure that is placed already says where it happened. */
  public MeasurementException(Cause kind, String message, String remedy, boolean placed) {
    super(message);
    this.kind = kind;
    this.remedy = remedy;
    this.namesLocation = placed;
  }

  /** Names the port where this was seen, unless it came from elsewhere. */
  public MeasurementException seenOn(String port) {
    return namesLocation
        ? this
        : new MeasurementException(kind, "On " + port + ": " + getMessage(), remedy, true)
            .withObservations(localObservations, peerObservations);
  }

  /** The same, with what this end's host and the peer's saw meanwhile. */
  public MeasurementException withObservations(
      @Nullable Observations here, @Nullable Observations atPeer) {
    var copy = new MeasurementException(kind, getMessage(), remedy, namesLocation);
    copy.localObservations = here;
    copy.peerObservations = atPeer;
    return copy;
  }

  public @Nullable Observations localObservations() {
    return localObservations;
  }

  public @Nullable Observations peerObservations() {
    return peerObservations;
  }

  public static MeasurementException setup(String message, String remedy) {
    return new MeasurementException(Cause.SetupFailed, message, remedy);
  }

  /** Gives any failure this form, so that even a fault of ours reaches the report. */
  public static MeasurementException from(Throwable failure) {
    return failure instanceof MeasurementException known
        ? known
        : setup(
            "Unexpected "
                + failure
                + Arrays.stream(failure.getStackTrace())
                    .findFirst()
                    .map(at -> " at " + at)
                    .orElse("")
                + ".",
            "This is a bug in rdmabench; please report it.");
  }

  public Cause kind() {
    return kind;
  }

  public String remedy() {
    return remedy;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

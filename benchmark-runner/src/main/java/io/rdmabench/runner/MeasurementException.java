package io.rdmabench.runner;

import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Problem.Cause;
import org.jspecify.annotations.Nullable;

/** A failure that ends a measurement, with a message and a remedy for the user. */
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

  /** Creates a failure whose message may already name the port or peer where it happened. */
  public MeasurementException(Cause kind, String message, String remedy, boolean namesLocation) {
    super(message);
    this.kind = kind;
    this.remedy = remedy;
    this.namesLocation = namesLocation;
  }

  /** Prefixes the message with the port, unless it already names a location. */
  public MeasurementException seenOn(String port) {
    return namesLocation
        ? this
        : new MeasurementException(kind, "On " + port + ": " + getMessage(), remedy, true)
            .withObservations(localObservations, peerObservations);
  }

  /** Returns a copy with the counters and kernel log lines that each end observed. */
  public MeasurementException withObservations(
      @Nullable Observations local, @Nullable Observations peer) {
    var copy = new MeasurementException(kind, getMessage(), remedy, namesLocation);
    copy.localObservations = local;
    copy.peerObservations = peer;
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

  public static MeasurementException stopped() {
    return new MeasurementException(Cause.Aborted, "The measurement was stopped.", "Run it again.");
  }

  /** Converts any failure to this type, so that even a bug in rdmabench reaches the report. */
  public static MeasurementException from(Throwable failure) {
    if (failure instanceof MeasurementException known) {
      return known;
    }
    StackTraceElement[] stack = failure.getStackTrace();
    return setup(
        "Unexpected " + failure + (stack.length == 0 ? "" : " at " + stack[0]) + ".",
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

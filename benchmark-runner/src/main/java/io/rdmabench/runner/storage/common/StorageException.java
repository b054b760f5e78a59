package io.rdmabench.runner.storage.common;

import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.runner.MeasurementException;
import java.util.List;

/** An error that ends a storage test on this host, with a message and a remedy for the user. */
public final class StorageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Cause failureCause;
  private final String remedy;
  private transient List<HostObservations> observations = List.of();

  public StorageException(Cause failureCause, String message, String remedy) {
    super(message);
    this.failureCause = failureCause;
    this.remedy = remedy;
  }

  /**
   * A failed cleanup. It has no remedy of its own, because the caller reports it as
   * StorageLeftBehind.
   */
  public static StorageException cleanup(String message) {
    return setup(message, "");
  }

  public static StorageException setup(String message, String remedy) {
    return new StorageException(Cause.StorageSetupFailed, message, remedy);
  }

  /** Converts any exception, so that even a bug in the runner reaches the report. */
  public static StorageException from(RuntimeException failure) {
    if (failure instanceof StorageException known) {
      return known;
    }
    MeasurementException general = MeasurementException.from(failure);
    return setup(general.getMessage(), general.remedy());
  }

  public StorageException withObservations(List<HostObservations> seen) {
    observations = seen;
    return this;
  }

  public StorageOutcome.Failure toOutcome(StorageStep step) {
    return new StorageOutcome.Failure(
        step.work().test(),
        step.node(),
        step.layer(),
        failureCause,
        getMessage(),
        remedy,
        observations);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

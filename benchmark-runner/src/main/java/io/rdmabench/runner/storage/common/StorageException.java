package io.rdmabench.runner.storage.common;

import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.runner.MeasurementException;
import java.util.List;

/** Something that ends a storage test on this host, in words for the user. */
public final class StorageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final StorageOutcome.Cause kind;
  private final String remedy;
  private transient List<HostObservations> observations = List.of();

  public StorageException(StorageOutcome.Cause kind, String message, String remedy) {
    super(message);
    this.kind = kind;
    this.remedy = remedy;
  }

  public static StorageException setup(String message, String remedy) {
    return new StorageException(StorageOutcome.Cause.StorageSetupFailed, message, remedy);
  }

  /** Gives any failure this form, so that even a fault of ours reaches the report. */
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
        step.work().test(), step.node(), step.layer(), kind, getMessage(), remedy, observations);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

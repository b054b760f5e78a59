package io.rdmabench.analysis.run;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import java.util.List;
import java.util.stream.Stream;

/** The store of a run that lives and ends with one process. */
public final class InMemoryRunStore implements RunStore {
  private final List<Outcome> outcomes;
  private final List<StorageOutcome> storageOutcomes;
  private RunCheckpoint checkpoint;

  /** The lists are not copied: the runners add to them. */
  public InMemoryRunStore(
      RunCheckpoint checkpoint, List<Outcome> outcomes, List<StorageOutcome> storageOutcomes) {
    this.checkpoint = checkpoint;
    this.outcomes = outcomes;
    this.storageOutcomes = storageOutcomes;
  }

  @Override
  public RunCheckpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public void save(RunCheckpoint checkpoint) {
    this.checkpoint = checkpoint;
  }

  @Override
  public Stream<Outcome> outcomes() {
    return outcomes.stream();
  }

  @Override
  public Stream<StorageOutcome> storageOutcomes() {
    return storageOutcomes.stream();
  }
}

package io.rdmabench.analysis.run;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.List;
import java.util.stream.Stream;

/** The store of a run that lives and ends with one process. */
public final class InMemoryRunStore implements RunStore {
  private final List<Outcome> outcomes;
  private final List<StorageOutcome> storageOutcomes;
  private final List<SubnetSurvey> surveys;
  private RunCheckpoint checkpoint;

  /** The lists are not copied: the runners add to them. */
  public InMemoryRunStore(
      RunCheckpoint checkpoint,
      List<Outcome> outcomes,
      List<StorageOutcome> storageOutcomes,
      List<SubnetSurvey> surveys) {
    this.surveys = surveys;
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

  @Override
  public Stream<SubnetSurvey> surveys() {
    return surveys.stream();
  }
}

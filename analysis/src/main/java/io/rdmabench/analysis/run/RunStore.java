package io.rdmabench.analysis.run;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.stream.Stream;

/**
 * The stored state of a run: its checkpoint, and the outcomes that its runners have reported. The
 * operator keeps them in ConfigMaps, and the command line in memory.
 */
public interface RunStore {
  RunCheckpoint checkpoint();

  /** Replaces the checkpoint. It throws if another driver has replaced it since it was read. */
  void save(RunCheckpoint checkpoint);

  /** Reads all outcomes of the verbs tests, which may be millions. */
  Stream<Outcome> outcomes();

  Stream<StorageOutcome> storageOutcomes();

  Stream<SubnetSurvey> surveys();
}

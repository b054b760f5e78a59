package io.rdmabench.runner.storage;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Removes what killed tests left behind, using their cleanup records. Each method returns a message
 * for each failure.
 */
public record LeftoverCleaner(StorageEnvironment environment) {

  /**
   * Cleans up after this run. It waits for the runner, which may still be exiting or cleaning up.
   */
  public List<String> cleanUpRun() {
    var failures = new ArrayList<String>();
    for (CleanupRecord record : recordsOfRun().toList()) {
      var commands = new CommandRunner(record.work().stallTimeout().multipliedBy(2), () -> false);
      if (!commands.waitUntil(() -> tryCleanUp(record, failures) || isDeleted(record))) {
        failures.add("The runner of %s is still there.".formatted(record.work().test()));
      }
    }
    return failures;
  }

  /**
   * Cleans up after any earlier run on this test's target, with this test's volume and credentials.
   */
  List<String> cleanUpTargetOf(StorageWork work) {
    var failures = new ArrayList<String>();
    for (CleanupRecord record : CleanupRecordFile.list(environment.stateDirectory())) {
      TargetSpec target = record.work().target();
      if (target.label().equals(work.target().label()) && target.kind() == work.target().kind()) {
        tryCleanUp(record.withWork(work), failures);
      }
    }
    return failures;
  }

  private Stream<CleanupRecord> recordsOfRun() {
    return CleanupRecordFile.list(environment.stateDirectory()).stream()
        .filter(record -> record.owner().equals(environment.owner()));
  }

  private boolean isDeleted(CleanupRecord record) {
    return recordsOfRun().noneMatch(other -> other.name().equals(record.name()));
  }

  /** Returns false, and does nothing, unless the record has been abandoned. */
  private boolean tryCleanUp(CleanupRecord record, List<String> failures) {
    Optional<CleanupRecordFile> abandoned =
        CleanupRecordFile.lockIfAbandoned(environment.stateDirectory(), record);
    if (abandoned.isEmpty()) {
      return false;
    }
    try (CleanupRecordFile recordFile = abandoned.get()) {
      var commands = new CommandRunner(record.work().stallTimeout(), () -> false);
      StorageClient.targetOf(recordFile, environment, commands).cleanUpFromRecord();
    } catch (RuntimeException e) {
      failures.add(StorageException.from(e).getMessage());
    }
    return true;
  }
}

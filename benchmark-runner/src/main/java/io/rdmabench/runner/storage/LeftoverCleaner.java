package io.rdmabench.runner.storage;

import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Removes what tests that died have left, going by their records. Each method returns why anything
 * is still there.
 */
public record LeftoverCleaner(StorageEnvironment surroundings) {

  /** Those of this run. Its runner may still be dying, or cleaning up itself. */
  public List<String> cleanUpRun() {
    return ofRun()
        .flatMap(
            intent -> {
              var programs =
                  new CommandRunner(intent.work().stallTimeout().multipliedBy(2), () -> false);
              var failure = new ArrayList<String>();
              boolean ended =
                  programs.waitUntil(
                      () ->
                          CleanupRecordFile.lockIfAbandoned(surroundings.stateDirectory(), intent)
                              .map(
                                  record -> {
                                    cleanUp(record).ifPresent(failure::add);
                                    return true;
                                  })
                              .orElseGet(
                                  () ->
                                      ofRun()
                                          .noneMatch(other -> other.name().equals(intent.name()))));
              return ended
                  ? failure.stream()
                  : Stream.of("The runner of %s is still there.".formatted(intent.work().test()));
            })
        .toList();
  }

  /** Those of any run on this test's target, which this test has the means to reach. */
  List<String> cleanUpTargetOf(StorageWork work) {
    return CleanupRecordFile.list(surroundings.stateDirectory()).stream()
        .filter(
            intent ->
                intent.work().target().label().equals(work.target().label())
                    && intent.work().target().kind() == work.target().kind())
        .flatMap(
            intent ->
                CleanupRecordFile.lockIfAbandoned(
                    surroundings.stateDirectory(), intent.withWork(work))
                    .stream())
        .flatMap(record -> cleanUp(record).stream())
        .toList();
  }

  private Stream<CleanupRecord> ofRun() {
    return CleanupRecordFile.list(surroundings.stateDirectory()).stream()
        .filter(intent -> intent.owner().equals(surroundings.owner()));
  }

  private Optional<String> cleanUp(CleanupRecordFile record) {
    try (record) {
      StorageTarget.of(
              record,
              surroundings,
              new CommandRunner(record.intent().work().stallTimeout(), () -> false))
          .cleanUpFromRecord();
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(StorageException.from(e).getMessage());
    }
  }
}

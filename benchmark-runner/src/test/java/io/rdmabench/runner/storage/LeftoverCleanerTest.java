package io.rdmabench.runner.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeftoverCleanerTest {
  /** A record as version 0.1.0 wrote it, followed by a line that a crash cut short. */
  private static final String RECORD =
      """
      {"owner":"run","name":"rdmabench-0123456789ab","work":{"test":"t","target":\
      {"kind":"Directory","path":"%s"},"profiles":[],"sizeBytes":1048576,"duration":5.000000000,\
      "stallTimeout":60.000000000},"overRdma":true,"bootId":"earlier"}
      {"owner":"ru
      """;

  @TempDir Path share;
  @TempDir Path state;
  private Path leftover;

  @BeforeEach
  void leaveADirectoryBehind() throws IOException {
    Files.writeString(state.resolve("rdmabench-0123456789ab.jsonl"), RECORD.formatted(share));
    leftover = Files.createDirectory(share.resolve("rdmabench-0123456789ab"));
    Files.writeString(leftover.resolve("data"), "the test's");
    Files.writeString(share.resolve("data"), "the user's");
  }

  @Test
  void removesOnlyWhatItsOwnRunLeft() {
    assertThat(cleaner("another run").cleanUpRun()).isEmpty();
    assertThat(leftover).exists();

    assertThat(cleaner("run").cleanUpRun()).isEmpty();
    assertThat(share.toFile().list()).containsExactly("data");
    assertThat(state).isEmptyDirectory();
  }

  @Test
  void aLaterRunCleansUpOnlyItsOwnTarget() {
    assertThat(cleaner("later").cleanUpTargetOf(testOf(state))).isEmpty();
    assertThat(leftover).exists();

    assertThat(cleaner("later").cleanUpTargetOf(testOf(share))).isEmpty();
    assertThat(share.toFile().list()).containsExactly("data");
    assertThat(state).isEmptyDirectory();
  }

  @Test
  void keepsAForeignFileAndTheRecordAndSaysSo() throws IOException {
    Path foreign = Files.writeString(leftover.resolve("notes"), "the user's");

    assertThat(cleaner("run").cleanUpRun())
        .singleElement()
        .asString()
        .contains("could not be removed");
    assertThat(foreign).exists();
    assertThat(CleanupRecordFile.list(state)).hasSize(1);
  }

  private LeftoverCleaner cleaner(String owner) {
    return new LeftoverCleaner(
        new StorageEnvironment(owner, state, state, (_, _) -> Optional.empty()));
  }

  private static StorageWork testOf(Path directory) {
    Duration timeout = Duration.ofMinutes(1);
    return new StorageWork(
        "t",
        new TargetSpec.Directory(directory.toString()),
        List.of(),
        1 << 20,
        timeout,
        timeout,
        null);
  }
}

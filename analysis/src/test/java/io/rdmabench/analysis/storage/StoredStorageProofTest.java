package io.rdmabench.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stored verdict is not judged again, so its measurements must read as they did. */
class StoredStorageProofTest {
  @ParameterizedTest
  @CsvSource({"1.02, true", "2, true", ", true", "0.5, "})
  void lustreWithNoIdleReadingKeepsItsProof(Double countedShare, Boolean onRdma) {
    var run = new StorageSimulation("claim: {name: scratch}");
    run.protocol = "lustre";
    run.countedShare = countedShare;
    run.idleShare = null;
    run.run();

    assertThat(StorageMeasurements.of(run.outcomes, List.of()))
        .isNotEmpty()
        .allSatisfy(measured -> assertThat(measured.onRdma()).isEqualTo(onRdma));
  }
}

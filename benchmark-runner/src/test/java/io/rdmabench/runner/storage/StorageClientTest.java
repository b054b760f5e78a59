package io.rdmabench.runner.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageClientTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path records;

  @Test
  void aCleanUpThatFailsAtAStopBetweenTwoStepsIsAnOutcomeAndStaysOnRecord() {
    var work =
        new StorageWork(
            "t", new TargetSpec.Directory("/x"), List.of(), 1 << 20, TIMEOUT, TIMEOUT, null);
    var outcomes = new ArrayList<StorageOutcome>();
    try (var client =
        new StorageClient(
            new StorageEnvironment("run", records, records, (_, _) -> Optional.empty()),
            _ -> {},
            (_, _) -> new FailingTarget())) {
      client.run(
          new StorageStep(
              "n0", work, StorageLayer.Rdma, List.of(), 2, true, false, null, List.of()),
          outcomes::add);
      assertThat(outcomes).isEmpty();
      client.stop();
    }

    assertThat(outcomes)
        .singleElement()
        .isInstanceOfSatisfying(
            StorageOutcome.Failure.class,
            failure -> {
              assertThat(failure.cause()).isEqualTo(Cause.StorageLeftBehind);
              assertThat(failure.message()).contains("The server is gone.");
            });
    assertThat(CleanupRecordFile.list(records)).hasSize(1);
  }

  private static final class FailingTarget implements StorageTarget {
    @Override
    public FioFile attach(int clientsAtOnce) {
      return new FioFile(
          Path.of("/x"),
          "data",
          1,
          null,
          () -> new StorageTransport("nfs", TransportType.Rdma, ""));
    }

    @Override
    public void detach() {
      throw StorageException.setup("The server is gone.", "");
    }
  }
}

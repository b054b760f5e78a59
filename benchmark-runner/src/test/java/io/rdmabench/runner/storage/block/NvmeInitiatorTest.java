package io.rdmabench.runner.storage.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The clean-up after a test that died while it was connecting, on a made-up sysfs. */
class NvmeInitiatorTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final TargetSpec.Nvme SPEC =
      Json.read("{\"server\": \"127.0.0.1\", \"subsystem\": \"nqn.x\"}", TargetSpec.Nvme.class);

  @TempDir Path root;

  @Test
  void theRuleLastsAsLongAsAControllerThatMayBeOursAndNoLonger() throws IOException {
    var work = new StorageWork("t", SPEC, List.of(), 1 << 20, TIMEOUT, TIMEOUT, null);
    CleanupRecord dead = CleanupRecord.of("dead", work, true).withController("asked");
    CleanupRecordFile.create(records(), dead).close();
    String rule = "run/udev/rules.d/00-%s.rules".formatted(dead.name());
    new FakeSysfs(root).with(rule, "a rule");
    Path controller = connect();

    for (int test = 0; test < 2; test++) {
      assertThatThrownBy(this::sweep).hasMessageContainingAll("--device nvme0", " /" + rule);
      assertThat(root.resolve(rule)).exists();
    }

    Files.move(controller, root.resolve("gone"));
    Path someoneElses = connect();
    sweep();
    assertThat(root.resolve(rule)).doesNotExist();
    assertThat(CleanupRecordFile.list(records())).isEmpty();
    assertThat(List.of(root.resolve("gone"), someoneElses))
        .noneMatch(directory -> Files.exists(directory.resolve("delete_controller")));
  }

  private Path connect() throws IOException {
    new FakeSysfs(root)
        .with("sys/class/nvme/nvme0/subsysnqn", "nqn.x")
        .with("sys/class/nvme/nvme0/transport", "rdma")
        .with("sys/class/nvme/nvme0/address", "traddr=127.0.0.1,trsvcid=4420");
    return root.resolve("sys/class/nvme/nvme0");
  }

  private void sweep() {
    var environment = new StorageEnvironment("next", records(), root, (_, _) -> Optional.empty());
    var commands = new CommandRunner(TIMEOUT, () -> false);
    CleanupRecord record = CleanupRecordFile.list(records()).getFirst();
    try (CleanupRecordFile recordFile =
        CleanupRecordFile.lockIfAbandoned(records(), record).orElseThrow()) {
      var udev = new UdevIgnoreRule(record.name(), environment, commands);
      new NvmeInitiator(SPEC, new SystemFiles(root), recordFile, udev, environment, commands)
          .disconnect();
    }
  }

  private Path records() {
    return root.resolve("records");
  }
}

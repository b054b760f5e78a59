package io.rdmabench.runner.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.ffm.linux.RdmaNetlink;
import io.rdmabench.runner.host.system.FakeSysfs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResourceOwnersTest {
  private static final String UID = "0b1c2d3e-1111-2222-3333-444455556666";

  private static RdmaNetlink.ResEntry madeBy(Long thread, String module) {
    return new RdmaNetlink.ResEntry(thread, module, "RC", "RTS");
  }

  @Test
  void threadsAreGatheredIntoProcessesAndThoseIntoPods(@TempDir Path root) throws IOException {
    FakeSysfs tree =
        new FakeSysfs(root)
            .with("proc/70/status", "Tgid:\t70")
            .with("proc/72/status", "Tgid:\t70")
            .with("proc/70/comm", "python3")
            .with(
                "proc/70/cgroup",
                "0::/kubepods.slice/kubepods-burstable-pod%s.slice/cri-containerd-ab.scope"
                    .formatted(UID.replace('-', '_')))
            .with("proc/1/root/var/log/pods/jobs_train-0_" + UID + "/main", "")
            .with("proc/80/status", "Tgid:\t80")
            .with("proc/80/comm", "ib_write_bw")
            .with("proc/80/cgroup", "0::/user.slice");

    List<ResourceUsage.Owner> owners =
        new ResourceOwners(tree.files())
            .of(
                Map.of(
                    ResourceUsage.Kind.QUEUE_PAIR,
                    List.of(
                        madeBy(70L, null),
                        madeBy(72L, null),
                        madeBy(72L, null),
                        madeBy(null, "ib_core"),
                        madeBy(null, null),
                        madeBy(99L, null)),
                    ResourceUsage.Kind.MEMORY_REGION,
                    List.of(madeBy(80L, null))));

    assertThat(owners)
        .map(
            ResourceUsage.Owner::label,
            owner -> owner.holds().queuePairs(),
            owner -> owner.holds().memoryRegions())
        .containsExactly(
            tuple("python3 (pid 70) in pod jobs/train-0", 3L, 0L),
            tuple("processes out of sight", 2L, 0L),
            tuple("[ib_core]", 1L, 0L),
            tuple("ib_write_bw (pid 80)", 0L, 1L));
  }
}

package io.rdmabench.runner.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.ffm.linux.RdmaNetlink.ResEntry;
import io.rdmabench.runner.host.system.FakeSysfs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForeignJobsTest {
  private static final long OWN_THREAD = 11;
  private static final ResEntry OF_KERNEL = new ResEntry(null, "ib_core", "GSI", "RTS");
  private FakeSysfs tree;

  @BeforeEach
  void runAsJob5(@TempDir Path root) throws IOException {
    tree =
        new FakeSysfs(root)
            .with("proc/self/task/" + OWN_THREAD + "/comm", "java")
            .with("proc/" + ProcessHandle.current().pid() + "/environ", "SLURM_JOB_ID=5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          70/cgroup  | 4:cpuset:/slurm/uid_1000/job_47/step_0/task_0
          70/cgroup  | 0::/system.slice/slurmstepd.scope/job_47/step_batch/user/task_0
          70/cgroup  | 0::/system.slice/gpu-1_slurmstepd.scope/job_47
          60/cmdline | slurmstepd: [47.extern]
          70/environ | MY_SLURM_JOB_ID=1~SLURM_JOB_ID=47~HOME=/
          """)
  void aProcessIsNamedWithItsSlurmJob(String file, String text) throws IOException {
    process(70, "train").with("proc/" + file, text.replace('~', '\0'));

    assertThat(owner(List.of(OF_KERNEL, madeBy(70L)))).contains("train (pid 70) in Slurm job 47");
  }

  @Test
  void theKernelServicesOurOwnThreadsAndOurOwnJobMakeNoHostBusy() throws IOException {
    process(70, "mmfsd");
    process(71, "train").with("proc/71/environ", "SLURM_JOB_ID=5");

    assertThat(owner(List.of(OF_KERNEL, madeBy(OWN_THREAD), madeBy(70L), madeBy(71L)))).isEmpty();
  }

  @Test
  void aProcessThatCannotBeSeenDoes() {
    assertThat(owner(List.of(madeBy(null)))).contains("processes out of sight");
    assertThat(owner(List.of(madeBy(99L)))).contains("processes out of sight");
  }

  @Test
  void aThreadOfOursThatEndsMeanwhileDoesNot() {
    var listings = List.of(List.of(madeBy(12L)), List.of(madeBy(13L))).iterator();

    assertThat(new ForeignJobs(tree.files()).largestOwner(listings::next)).isEmpty();
  }

  private FakeSysfs process(int pid, String name) throws IOException {
    return tree.with("proc/" + pid + "/status", "Tgid:\t" + pid + "\nPPid:\t60")
        .with("proc/" + pid + "/comm", name);
  }

  private Optional<String> owner(List<ResEntry> queuePairs) {
    return new ForeignJobs(tree.files())
        .largestOwner(() -> queuePairs)
        .map(ResourceUsage.Owner::label);
  }

  private static ResEntry madeBy(Long thread) {
    return new ResEntry(thread, null, "RC", "RTS");
  }
}

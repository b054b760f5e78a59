package io.rdmabench.runner.host;

import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the Slurm job of a process. */
record SlurmJobs(SystemFiles files) {
  /** Such as /slurm/uid_1000/job_47/step_0, or /system.slice/slurmstepd.scope/job_47/step_0. */
  private static final Pattern CGROUP =
      Pattern.compile("slurm\\S*/job_([0-9]+)(?:/|$)", Pattern.MULTILINE);

  /** The title that slurmstepd gives itself, such as {@code slurmstepd: [47.batch]}. */
  private static final Pattern STEP_DAEMON = Pattern.compile("^slurmstepd: \\[([0-9]+)\\.");

  private static final Pattern VARIABLE = Pattern.compile("(?:^|\0)SLURM_JOB_ID=([0-9]+)");

  /** A PID may be used again while its ancestors are read, which could close a circle. */
  private static final int MAX_ANCESTORS = 64;

  /**
   * A site may track jobs without cgroups, and a daemon leaves its parents. The environment comes
   * last, since only the process's own user and root can read it.
   */
  Optional<String> of(long process) {
    return find(CGROUP, process, "cgroup")
        .or(
            () ->
                ancestors(process)
                    .flatMap(each -> find(STEP_DAEMON, each, "cmdline").stream())
                    .findFirst())
        .or(() -> find(VARIABLE, process, "environ"));
  }

  private Stream<Long> ancestors(long process) {
    return Stream.iterate(
            process,
            each -> each > 0,
            each -> files.numericField("proc/" + each + "/status", "PPid:").orElse(0L))
        .limit(MAX_ANCESTORS);
  }

  private Optional<String> find(Pattern pattern, long process, String file) {
    return files
        .text("proc/" + process + "/" + file)
        .map(pattern::matcher)
        .filter(Matcher::find)
        .map(found -> found.group(1));
  }
}

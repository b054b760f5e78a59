package io.rdmabench.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Installation;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.model.finding.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Asks Slurm for the nodes of a rerun, since the job of the first run has usually ended. */
final class SlurmAllocation {
  /** The options of salloc that say where a job may run, and the variables that show them in it. */
  private static final Map<String, String> VARIABLES =
      Map.of(
          "partition", "SLURM_JOB_PARTITION",
          "account", "SLURM_JOB_ACCOUNT",
          "qos", "SLURM_JOB_QOS",
          "reservation", "SLURM_JOB_RESERVATION");

  private SlurmAllocation() {}

  /** Those of the job that this process runs in. */
  static Map<String, String> options() {
    var options = new TreeMap<String, String>();
    VARIABLES.forEach(
        (option, variable) ->
            Optional.ofNullable(System.getenv(variable))
                .ifPresent(value -> options.put(option, value)));
    return options;
  }

  /** The nodes that no job runs on. */
  static Set<String> idleNodes() throws IOException {
    HostOptions.requireOnPath("sinfo");
    Process sinfo =
        new ProcessBuilder("sinfo", "--noheader", "--Node", "--format=%N %t")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (var lines = sinfo.inputReader(UTF_8)) {
      return lines
          .lines()
          .filter(line -> line.endsWith(" idle"))
          .map(line -> StringUtils.substringBefore(line, " "))
          .collect(toSet());
    }
  }

  /** Runs this command again in a job on these nodes, and returns its exit code. */
  static int runAgainOn(
      List<String> nodes, Map<String, String> options, List<String> arguments, Signals signals)
      throws IOException, InterruptedException {
    HostOptions.requireOnPath("salloc");
    Path exitFile = Files.createTempFile("rdmabench", ".exit");
    var command =
        new ArrayList<>(
            List.of(
                "salloc",
                "--job-name=rdmabench",
                "--exclusive",
                "--no-kill",
                "--nodes=" + nodes.size(),
                "--nodelist=" + String.join(",", nodes)));
    options.forEach(
        (option, value) -> {
          if (VARIABLES.containsKey(option)) {
            command.add("--%s=%s".formatted(option, value));
          }
        });
    // salloc exits with 1 if it gets no nodes, which would read as a failed fabric.
    Collections.addAll(
        command,
        "/bin/sh",
        "-c",
        "trap : INT TERM HUP; \"$@\"; echo $? >\"$0\"",
        exitFile.toString(),
        Installation.launcher().toString());
    command.addAll(arguments);
    try {
      signals.intercept();
      Process salloc = new ProcessBuilder(command).inheritIO().start();
      try (var _ = signals.whenReceived(() -> stop(salloc))) {
        salloc.waitFor();
      }
      String code = Files.readString(exitFile).strip();
      if (code.isEmpty()) {
        throw new CommandException(
            "Slurm gave no job on %s. Start one there yourself, and run this command in it. Or reach them over ssh with --hosts."
                .formatted(Words.list(nodes)));
      }
      return Math.min(Integer.parseInt(code), ExitCode.ERROR);
    } finally {
      Files.delete(exitFile);
    }
  }

  /** A run that has started gets the signal itself, so that it still prints its report. */
  private static void stop(Process salloc) {
    salloc
        .children()
        .flatMap(ProcessHandle::children)
        .findFirst()
        .orElse(salloc.toHandle())
        .destroy();
    salloc.onExit().join();
  }
}

package io.rdmabench.runner.storage.common;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.spec.StorageTestSpec.Access;
import io.rdmabench.crds.spec.StorageTestSpec.Operation;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Runs fio on one file or device, and reads its JSON. */
public record Fio(CommandRunner commands, StorageWork work, FioFile file) {
  /**
   * The file is filled by several short runs of fio, so that a hang is noticed at any file size.
   */
  private static final Duration FILL_INTERVAL = Duration.ofSeconds(10);

  private static final FioProfile FILL =
      new FioProfile("fill", Operation.Write, Access.Sequential, Sizes.MIB, 8, 1);

  /** Writes the whole file once. A read of a hole would never reach the server's disk. */
  public void fill() {
    for (long done = 0; done < file.sizeBytes(); ) {
      String[] options = {
        "--offset=" + done, "--size=" + (file.sizeBytes() - done), "--end_fsync=1"
      };
      done += run("Writing the test's file", FILL, FILL_INTERVAL, options).bytes();
    }
  }

  public FioResult measure(FioProfile profile) {
    long bytesPerJob =
        file.sizeBytes() / profile.jobs() / profile.blockSizeBytes() * profile.blockSizeBytes();
    if (bytesPerJob == 0) {
      throw StorageException.setup(
          "Its %s are too few for the profile %s."
              .formatted(Sizes.format(file.sizeBytes()), profile.name()),
          "Lower blockSize or jobs.");
    }
    return run(
        "The I/O of " + profile.label(),
        profile,
        work.duration(),
        "--time_based",
        "--size=" + bytesPerJob,
        "--offset_increment=" + bytesPerJob);
  }

  private FioResult run(String action, FioProfile profile, Duration time, String... more) {
    // fio interprets colons and dollar signs in a path, so it is started in the directory.
    var arguments =
        new ArrayList<Object>(
            List.of(
                file.directory(),
                "--name=rdmabench",
                "--filename=" + file.name(),
                "--allow_file_create=0",
                "--fallocate=none",
                "--ioengine=libaio",
                "--direct=1",
                "--thread",
                "--norandommap",
                "--randrepeat=0",
                "--rw="
                    + (profile.access() == Access.Random ? "rand" : "")
                    + (profile.writes() ? "write" : "read"),
                "--bs=" + profile.blockSizeBytes(),
                "--iodepth=" + profile.depth(),
                "--numjobs=" + profile.jobs(),
                "--runtime=" + time.toMillis() + "ms",
                "--group_reporting",
                "--lat_percentiles=1",
                "--percentile_list=50:99:99.9",
                "--disk_util=0",
                "--eta=never",
                "--output-format=json"));
    arguments.addAll(List.of(more));
    if (!profile.writes()) {
      arguments.add("--readonly");
    }
    Duration limit = work.fioTimeout(profile).minus(work.duration()).plus(time);
    CommandResult result =
        commands
            .withTimeout(limit)
            .shell(action, "cd \"$1\" && shift && exec fio \"$@\"", arguments.toArray());
    if (result.failed() || result.mentions("terminating on signal")) {
      throw failure(action, result);
    }
    return parse(result.output(), profile);
  }

  /** Parses fio's output, in which warnings may precede the JSON. */
  private static FioResult parse(String output, FioProfile profile) {
    JsonNode job =
        Json.read(output.substring(Math.max(0, output.indexOf("{\n"))), JsonNode.class)
            .at("/jobs/0/" + (profile.writes() ? "write" : "read"));
    long bytes = job.path("io_bytes").asLong();
    // fio reports a runtime of 0 for a run of less than a millisecond.
    double seconds = Math.max(1, job.path("runtime").asLong()) / 1e3;
    JsonNode latency = job.path("lat_ns");
    if (bytes == 0 || !latency.has("percentile")) {
      throw StorageException.setup(
          "fio gave no figures for %s.".formatted(profile.label()), "Use fio 3.1 or newer.");
    }
    ToDoubleFunction<String> micros = pointer -> latency.at(pointer).asDouble() / 1e3;
    return new FioResult(
        bytes,
        seconds,
        bytes * 8e-9 / seconds,
        job.path("total_ios").asLong() / seconds,
        new Latency(
            Latency.Kind.RoundTrip,
            micros.applyAsDouble("/min"),
            micros.applyAsDouble("/percentile/50.000000"),
            micros.applyAsDouble("/mean"),
            micros.applyAsDouble("/percentile/99.000000"),
            micros.applyAsDouble("/percentile/99.900000"),
            micros.applyAsDouble("/max")),
        null);
  }

  private static StorageException failure(String action, CommandResult result) {
    var errors =
        new CommandResult(
            result.exitCode(),
            result.output().lines().takeWhile(not("{"::equals)).distinct().collect(joining(" ")));
    String message = "%s failed: %s".formatted(action, errors.summary());
    if (errors.mentions("No space left", "quota exceeded")) {
      return new StorageException(Cause.StorageFull, message, "Make room, or lower size.");
    } else if (errors.mentions(
        "Input/output error", "timed out", "Stale file", "Host is down", "No data available")) {
      return new StorageException(
          Cause.StorageIoError, message, "Read the kernel's log on the client and on the server.");
    }
    return StorageException.setup(
        message,
        errors.mentions("Invalid argument", "O_DIRECT")
            ? "Check that it allows direct I/O, and that blockSize is a multiple of its sector"
                + " size."
            : "Read the kernel's log on this host.");
  }
}

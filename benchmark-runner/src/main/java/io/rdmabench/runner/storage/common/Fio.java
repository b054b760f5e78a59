package io.rdmabench.runner.storage.common;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Runs fio on one file or device, and reads its JSON. */
public record Fio(CommandRunner programs, StorageWork work, FioFile site) {
  /** The file is written in slices of time, so that a hang is noticed however large it is. */
  private static final Duration FILL_SLICE = Duration.ofSeconds(10);

  private static final FioProfile FILL =
      new FioProfile(
          "fill",
          StorageTestSpec.Operation.Write,
          StorageTestSpec.Access.Sequential,
          Sizes.MIB,
          8,
          1);

  /** Writes the whole file once. A read of a hole would never reach the server's disk. */
  public void fill() {
    for (long done = 0; done < site.sizeBytes(); ) {
      done +=
          run(
                  "Writing the test's file",
                  FILL,
                  FILL_SLICE,
                  "--offset=" + done,
                  "--size=" + (site.sizeBytes() - done),
                  "--end_fsync=1")
              .bytes();
    }
  }

  public FioResult measure(FioProfile profile) {
    long bytesPerJob =
        site.sizeBytes() / profile.jobs() / profile.blockSizeBytes() * profile.blockSizeBytes();
    if (bytesPerJob == 0) {
      throw StorageException.setup(
          "Its %s are too few for the profile %s."
              .formatted(Sizes.format(site.sizeBytes()), profile.name()),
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

  private FioResult run(String doing, FioProfile profile, Duration time, String... more) {
    // fio gives colons and dollars in a path a meaning, so it is started in the folder.
    var words =
        new ArrayList<Object>(
            List.of(
                site.directory(),
                "--name=rdmabench",
                "--filename=" + site.name(),
                "--allow_file_create=0",
                "--fallocate=none",
                "--ioengine=libaio",
                "--direct=1",
                "--thread",
                "--norandommap",
                "--randrepeat=0",
                "--rw="
                    + (profile.access() == StorageTestSpec.Access.Random ? "rand" : "")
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
    words.addAll(List.of(more));
    if (!profile.writes()) {
      words.add("--readonly");
    }
    Duration limit = work.fioTimeout(profile).minus(work.duration()).plus(time);
    CommandRunner.CommandResult result =
        programs
            .withTimeout(limit)
            .shell(doing, "cd \"$1\" && shift && exec fio \"$@\"", words.toArray());
    if (result.failed() || result.mentions("terminating on signal")) {
      throw failure(doing, result);
    }
    return figures(result.output(), profile);
  }

  /** Warnings may stand before the JSON. */
  static FioResult figures(String output, FioProfile profile) {
    JsonNode moved =
        Json.read(output.substring(Math.max(0, output.indexOf("{\n"))), JsonNode.class)
            .at("/jobs/0/" + (profile.writes() ? "write" : "read"));
    long bytes = moved.path("io_bytes").asLong();
    // A run that took under a millisecond is given as none.
    double seconds = Math.max(1, moved.path("runtime").asLong()) / 1e3;
    JsonNode latency = moved.path("lat_ns");
    if (bytes == 0 || !latency.has("percentile")) {
      throw StorageException.setup(
          "fio gave no figures for %s.".formatted(profile.label()), "Use fio 3.1 or newer.");
    }
    ToDoubleFunction<String> micros = pointer -> latency.at(pointer).asDouble() / 1e3;
    return new FioResult(
        bytes,
        seconds,
        bytes * 8e-9 / seconds,
        moved.path("total_ios").asLong() / seconds,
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

  private static StorageException failure(String doing, CommandRunner.CommandResult result) {
    var complaint =
        new CommandRunner.CommandResult(
            result.exitCode(),
            result.output().lines().takeWhile(not("{"::equals)).distinct().collect(joining(" ")));
    String message = "%s failed: %s".formatted(doing, complaint.said());
    if (complaint.mentions("No space left", "quota exceeded")) {
      return new StorageException(
          StorageOutcome.Cause.StorageFull, message, "Make room, or lower size.");
    } else if (complaint.mentions(
        "Input/output error", "timed out", "Stale file", "Host is down", "No data available")) {
      return new StorageException(
          StorageOutcome.Cause.StorageIoError,
          message,
          "Read the kernel's log on the client and on the server.");
    }
    return StorageException.setup(
        message,
        complaint.mentions("Invalid argument", "O_DIRECT")
            ? "Check that it allows direct I/O, and that blockSize is a multiple of its sector"
                + " size."
            : "Read the kernel's log on this host.");
  }
}

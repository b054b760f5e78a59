package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.PacedDevice;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/**
 * Runs either tool on the paced device with the given settings, and checks every run of ours
 * against the device's audit.
 */
record Contenders(Map<String, Object> device, List<Run> runs) {
  /** One process of ours. */
  record Run(
      List<Measurement> measurements,
      double wallSeconds,
      long peakResidentBytes,
      List<PacedDevice.Audit> audits) {
    Measurement first() {
      return measurements.getFirst();
    }

    long unaccountedMessages() {
      return Math.abs(
          audits.stream().mapToLong(queuePair -> queuePair.of("messages")).sum()
              - measurements.stream().mapToLong(PacedDevice::messagesPosted).sum());
    }

    long heapBytesWhileTiming() {
      return measurements.stream()
          .mapToLong(
              measured ->
                  measured.clientConditions().heapAllocatedBytes()
                      + measured.serverConditions().heapAllocatedBytes())
          .sum();
    }

    double mebibytesBeyondBuffers() {
      return (double)
              (peakResidentBytes
                  - first().clientConditions().registeredBytes()
                  - first().serverConditions().registeredBytes())
          / Sizes.MIB;
    }
  }

  /** What a perftest client prints. */
  record Output(String text) {
    double gbps() {
      return column("[0-9][0-9.\\s]+", 3).findFirst().orElseThrow();
    }

    /** From the sorted samples of -H, since the summary is rounded to 10 ns. */
    double medianMicros() {
      double[] samples = column("[0-9]+, [0-9.]+", 1).toArray();
      return samples[samples.length / 2];
    }

    private DoubleStream column(String row, int index) {
      return text.lines()
          .map(String::strip)
          .filter(Pattern.compile(row).asMatchPredicate())
          .mapToDouble(line -> Double.parseDouble(line.split("\\s+")[index]));
    }
  }

  Contenders with(String setting, Object value) {
    return new Contenders(Map.of(setting, value), runs);
  }

  Run ours(String flags) throws Exception {
    return ours(flags + " --no-verify", "");
  }

  Run ours(String flags, String input) throws Exception {
    Path audit = Files.createTempFile("paced", ".audit");
    Command command =
        PacedDevice.under(Command.of("dist/bin/rdmabench", "run", "--loopback", "-o", "json"))
            .with((Object[]) flags.split(" "))
            .env("PACED_AUDIT", audit)
            .input(input);
    device.forEach(command::env);
    long start = System.nanoTime();
    try (Command.Running running = command.start()) {
      long peakBytes = 0;
      while (!running.process().waitFor(100, TimeUnit.MILLISECONDS)) {
        peakBytes = Math.max(peakBytes, peakResidentBytes(running.process()));
      }
      double wallSeconds = (System.nanoTime() - start) / 1e9;
      // A device that is paced below its port's rate fails the run, and is measured all the same.
      Report report = running.finish(Duration.ofSeconds(10)).report();
      assertThat(report.problems()).isEmpty();
      runs.add(new Run(report.measurements(), wallSeconds, peakBytes, PacedDevice.audit(audit)));
      return runs.getLast();
    } finally {
      Files.delete(audit);
    }
  }

  /** The paced device has no ibv_wr_*. */
  Output perftest(String commandLine) throws IOException {
    var perftest = new Perftest(commandLine + " -d paced0 --use_old_post_send");
    try (var _ = perftest.listen(this::preloaded);
        Command.Running client = preloaded(perftest.client()).start()) {
      // Polling for its end would take CPU time from it.
      client.process().onExit().orTimeout(1, TimeUnit.MINUTES).join();
      return new Output(client.finish(Duration.ofSeconds(10)).ok());
    }
  }

  private Command preloaded(Command command) {
    device.forEach(command::env);
    return command.env("LD_PRELOAD", PacedDevice.LIBRARY);
  }

  private static long peakResidentBytes(Process process) {
    return SystemFiles.LIVE.numericField("proc/" + process.pid() + "/status", "VmHWM:").orElse(0L)
        * Sizes.KIB;
  }
}

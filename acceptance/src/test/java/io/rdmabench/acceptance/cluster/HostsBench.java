package io.rdmabench.acceptance.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.stdio.StdioChannel;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What many hosts cost the process that starts a run over ssh. docs/reference/scale.md has the
 * method.
 */
@Tag("bench")
class HostsBench {
  private static final int PORTS = 8;
  private static final int FANOUT = 32;

  /** About what a key exchange and a login take. */
  private static final Duration LOGIN_TIME = Duration.ofMillis(200);

  private final Targets targets = new Targets();
  private final Map<String, Machine> machines = new ConcurrentHashMap<>();
  private final AtomicInteger opening = new AtomicInteger();
  private final AtomicInteger mostOpening = new AtomicInteger();

  private record Cost(double seconds, double cpuSeconds, double peakMebibytes) {}

  @Test
  void fromCommandToReport(@TempDir Path folder) throws IOException, InterruptedException {
    try (var hosts = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress())) {
      Thread.ofPlatform().daemon().start(() -> acceptAll(hosts));
      Path ssh =
          Files.writeString(
              folder.resolve("ssh"),
              """
              #!/bin/bash
              exec 3<>/dev/tcp/127.0.0.1/%d
              exec 4<&0
              # The blank line stands for the end of the input, which bash cannot pass on.
              { cat; echo; } <&4 >&3 &
              exec cat <&3
              """
                  .formatted(hosts.getLocalPort()));
      Files.setPosixFilePermissions(ssh, PosixFilePermissions.fromString("rwx------"));
      machine("gpu-0017").slowDevices.put("mlx5_3", 0.48);
      // It warms up the simulated hosts, which would otherwise make the small run look dear.
      run(folder, 100);
      System.out.println("hosts  seconds  CPU s  peak MiB");
      var costs = new ArrayList<Cost>();
      for (int count : List.of(100, 1024)) {
        Cost cost = run(folder, count);
        costs.add(cost);
        System.out.printf(
            "%5d %8.1f %6.1f %9.0f%n",
            count, cost.seconds(), cost.cpuSeconds(), cost.peakMebibytes());
      }
      Cost small = costs.getFirst();
      Cost large = costs.getLast();
      targets.under("1,024 hosts, seconds from command to report", large.seconds(), 60);
      targets.under("1,024 hosts, peak resident MiB", large.peakMebibytes(), 1024);
      targets.under("connections being opened at once", mostOpening.get(), FANOUT + 1);
      targets.under(
          "100 to 1,024 hosts, growth of the time",
          large.seconds() / small.seconds(),
          Targets.MAX_GROWTH);
      targets.under(
          "100 to 1,024 hosts, growth of the CPU",
          large.cpuSeconds() / small.cpuSeconds(),
          Targets.MAX_GROWTH);
    }
    targets.assertMet();
  }

  private Cost run(Path folder, int count) throws InterruptedException {
    MadeUpSubnets.connect(
        IntStream.rangeClosed(1, count)
            .mapToObj(number -> machine("gpu-%04d".formatted(number)))
            .toList(),
        PORTS);
    Path file = folder.resolve("report.json");
    Command command =
        Command.of(
                "dist/bin/rdmabench",
                "run",
                "--hosts",
                "gpu-[0001-%04d]".formatted(count),
                "--output-file",
                file)
            .env("PATH", folder + ":/usr/bin:/bin");
    long startNanos = System.nanoTime();
    Duration cpu = Duration.ZERO;
    long peakKibibytes = 0;
    try (Command.Running run = command.start()) {
      while (!run.process().waitFor(Duration.ofMillis(50))) {
        cpu = run.process().info().totalCpuDuration().orElse(cpu);
        peakKibibytes =
            SystemFiles.LIVE
                .numericField("proc/" + run.process().pid() + "/status", "VmHWM:")
                .orElse(peakKibibytes);
      }
      var cost =
          new Cost(
              (System.nanoTime() - startNanos) / 1e9, cpu.toMillis() / 1e3, peakKibibytes / 1024.0);
      Report report = InputFiles.report(file.toString());
      assertThat(Subject.suspectsIn(report.findings()))
          .as(run.out())
          .containsExactly("gpu-0017/mlx5_3");
      assertThat(report.tests())
          .extracting(TestSummary::measurements)
          .containsOnly(2L * count * PORTS);
      return cost;
    }
  }

  private Machine machine(String name) {
    return machines.computeIfAbsent(name, _ -> new Machine(name, PORTS));
  }

  private void acceptAll(ServerSocket hosts) {
    try {
      while (true) {
        Socket connection = hosts.accept();
        // A virtual thread now and then slept through the arrival of data on its socket.
        Thread.ofPlatform().daemon().start(() -> simulateHost(connection));
      }
    } catch (IOException closed) {
      // The benchmark has ended.
    }
  }

  /**
   * Answers as start-runner does where the release is shared, and then runs the runner's own loop.
   */
  private void simulateHost(Socket connection) {
    try (connection) {
      mostOpening.accumulateAndGet(opening.incrementAndGet(), Math::max);
      Thread.sleep(LOGIN_TIME);
      var script = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
      assertThat(script.lines().anyMatch("main"::equals)).isTrue();
      opening.decrementAndGet();
      connection
          .getOutputStream()
          .write("@rdmabench connected x86_64\n@rdmabench starting\n".getBytes(UTF_8));
      var channel = new StdioChannel(connection.getInputStream(), connection.getOutputStream());
      String node = ((ToRunner.Start) channel.receive().orElseThrow()).node();
      var rounds = new SimulatedRunner(this::machine).roundsOn(machine(node).host());
      Thread worker =
          Thread.ofVirtual()
              .start(
                  () -> {
                    try {
                      rounds.run(channel);
                    } catch (InterruptedException ended) {
                      // The input has ended.
                    }
                  });
      channel.send(
          new FromRunner.Ready(
              machine(node).host(), new ControlAddress("127.0.0.1", 1), null, true));
      for (var next = channel.receive(); next.isPresent(); next = channel.receive()) {
        if (next.get() instanceof ToRunner.Assign assign) {
          rounds.offer(assign.assignment());
        }
      }
      worker.interrupt();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}

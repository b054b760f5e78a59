package io.rdmabench.runner.stdio;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.agent.HostStepRunner;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.agent.RoundLoop;
import io.rdmabench.runner.agent.StepExecutor;
import io.rdmabench.runner.agent.StorageStepExecutor;
import io.rdmabench.runner.agent.SwitchWatcher;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.ResourceUsageReader;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.LeftoverCleaner;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One host's runner in a run over ssh or srun. It lives as long as its standard input does, so it
 * cleans up and exits however the command line ends.
 */
public final class StdioRunner {
  /** The argument of the command line that makes it a runner. */
  public static final String ARGUMENT = "__runner";

  private final StdioChannel channel;
  private final ToRunner.Start start;
  private final StorageEnvironment environment;
  private final JobWatcher jobs;
  private final ResourceUsageReader usage = new ResourceUsageReader();
  private final Map<String, ControlAddress> storageServers = new ConcurrentHashMap<>();
  private volatile Optional<RoundLoop> rounds = Optional.empty();
  private volatile boolean inputEnded;

  private interface Work {
    void run() throws InterruptedException;
  }

  private StdioRunner(StdioChannel channel, ToRunner.Start start) {
    this.channel = channel;
    this.start = start;
    environment = StorageEnvironment.ofHost(start.runId(), start.node());
    jobs = new JobWatcher(channel::send);
  }

  /** Returns when the input has ended. The clean-up follows as the JVM exits. */
  public static void serve() throws InterruptedException {
    var channel = new StdioChannel(System.in, new FileOutputStream(FileDescriptor.out));
    if (channel.receive().orElse(null) instanceof ToRunner.Start start) {
      new StdioRunner(channel, start).obey();
    }
  }

  /** All that may hang in a driver runs on other threads, so that this one always sees the end. */
  private void obey() throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    Thread task = inBackground("task", this::runTask);
    for (var next = channel.receive(); next.isPresent(); next = channel.receive()) {
      switch (next.get()) {
        case ToRunner.Assign assign -> {
          storageServers.putAll(assign.storageServers());
          jobs.lookNow();
          rounds.orElseThrow().offer(assign.assignment());
        }
        case ToRunner.CountResources _ ->
            inBackground("resources", () -> channel.send(new FromRunner.Resources(usage.read())));
        case ToRunner.Heartbeat _, ToRunner.Start _ -> {}
      }
    }
    inputEnded = true;
    if (start.task() instanceof ToRunner.CleanUp) {
      task.join();
    }
  }

  private void runTask() throws InterruptedException {
    switch (start.task()) {
      case ToRunner.Measure task -> measure(task);
      case ToRunner.Inspect task -> inspect(task);
      case ToRunner.CleanUp _ -> {
        channel.send(new FromRunner.Heartbeat());
        channel.send(new FromRunner.CleanedUp(new LeftoverCleaner(environment).cleanUpRun()));
      }
    }
  }

  private void inspect(ToRunner.Inspect task) throws InterruptedException {
    try (var switches = new SwitchWatcher(readHost())) {
      // Heartbeats follow the first message, and the wait may be long.
      channel.send(new FromRunner.Heartbeat());
      Host host = switches.hostAfter(Duration.ofMillis(task.lldpWaitMillis()));
      // It is given no step that would call a peer, and so needs no token.
      ControlConfig config = controlConfig("");
      RoundLoop loop = startRounds(host, switches, config, new StepExecutor(config));
      reportReady(host, new ControlAddress(start.node(), 0), task.reportsJobs());
      loop.run(channel);
    }
  }

  private void measure(ToRunner.Measure task) throws InterruptedException {
    Host host = readHost();
    ControlConfig config = controlConfig(task.token());
    List<Path> directories = task.serverDirectories().stream().map(Path::of).toList();
    InetAddress address = OwnAddress.choose(start.node(), task.controlInterface());
    var server = PeerServer.forOneRun(host, directories, StdioRunner::log);
    try (var switches = new SwitchWatcher(host);
        var listener = listen(address, config, server)) {
      RoundLoop loop = startRounds(host, switches, config, new StepExecutor(config, server));
      var self = new ControlAddress(IpAddress.text(address.getAddress()), listener.port());
      log("Listening on " + self.label());
      reportReady(host, self, task.reportsJobs());
      loop.run(channel);
    }
  }

  private ControlConfig controlConfig(String token) {
    return new ControlConfig(token, Duration.ofMillis(start.peerTimeoutMillis()));
  }

  private RoundLoop startRounds(
      Host host, SwitchWatcher switches, ControlConfig config, StepExecutor verbs) {
    var storage =
        new StorageStepExecutor(
            start.node(), config, new StorageClient(environment, StdioRunner::log));
    var loop =
        new RoundLoop(
            host,
            new HostStepRunner(verbs, storage, switches, storageServers::get, StdioRunner::log));
    rounds = Optional.of(loop);
    return loop;
  }

  /**
   * A firewall can allow the usual port. If another program holds that, any port is better than
   * none.
   */
  private static ControlListener listen(
      InetAddress address, ControlConfig config, PeerServer server) {
    try {
      return ControlListener.start(
          new InetSocketAddress(address, ControlListener.DEFAULT_PORT),
          config,
          server,
          StdioRunner::log);
    } catch (MeasurementException taken) {
      return ControlListener.start(
          new InetSocketAddress(address, 0), config, server, StdioRunner::log);
    }
  }

  private Host readHost() {
    return new HostReader(SystemFiles.LIVE).read(start.node());
  }

  private void reportReady(Host host, ControlAddress address, boolean reportsJobs) {
    if (reportsJobs) {
      jobs.look();
      inBackground("jobs", jobs::watch);
    }
    boolean root =
        SystemFiles.LIVE.numericField("proc/self/status", "Uid:").equals(Optional.of(0L));
    channel.send(new FromRunner.Ready(host, address, machineId().orElse(null), root));
  }

  /** Containers share a boot, and have names and networks of their own. Slurm has no aliases. */
  private static Optional<String> machineId() {
    try {
      Path network = Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
      Optional<String> name = new HostReader(SystemFiles.LIVE).hostname();
      return OwnAddress.sshdAddress()
          .flatMap(_ -> SystemFiles.LIVE.text("proc/sys/kernel/random/boot_id"))
          .map(boot -> boot + " " + network + " " + name.orElse(""));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Ends all steps, and waits until the storage is detached. */
  private void stop() {
    if (!inputEnded) {
      channel.send(
          new FromRunner.Failed(
              "A signal ended it, such as that of scancel, of a job's time limit or of a shutdown.",
              "Run it again when the host is free."));
    }
    if (rounds.isPresent()) {
      rounds.get().offer(Assignment.STOP);
      // What could not be detached has been sent as an outcome.
      channel.send(new FromRunner.CleanedUp(List.of()));
    }
    channel.flush();
  }

  private Thread inBackground(String name, Work work) {
    return Thread.ofPlatform()
        .name(name)
        .daemon()
        .start(
            () -> {
              try {
                work.run();
              } catch (InterruptedException | RuntimeException | VirtualMachineError e) {
                MeasurementException known = MeasurementException.from(e);
                channel.send(new FromRunner.Failed(known.getMessage(), known.remedy()));
              }
            });
  }

  private static void log(String line) {
    System.err.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
  }
}

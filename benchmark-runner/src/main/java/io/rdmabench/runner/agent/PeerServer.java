package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.agent.MemoryBudget.Reservation;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.system.KernelLog;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Serves the requests of a {@link PeerClient}. It acts as the RDMA client or the RDMA server, as
 * asked, so only the requesting runner needs a plan.
 */
public final class PeerServer implements Consumer<ControlChannel> {
  /** The key of the disk among the busy ports. No port has this name. */
  private static final String DISK = "/";

  private final Supplier<Host> host;
  private final boolean exclusive;
  private final List<Path> directories;
  private final MemoryBudget budget;
  private final Consumer<String> log;
  final PortBarriers barriers = new PortBarriers();

  /** The holders of each busy port. */
  private final Map<String, List<Object>> busy = new HashMap<>();

  private PeerServer(
      Supplier<Host> host,
      boolean exclusive,
      List<Path> directories,
      MemoryBudget budget,
      Consumer<String> log) {
    this.host = host;
    this.exclusive = exclusive;
    this.directories = directories.stream().map(path -> path.toAbsolutePath().normalize()).toList();
    this.budget = budget;
    this.log = log;
  }

  /** Returns a server for one run, whose planner keeps clients apart and checks their memory. */
  public static PeerServer forOneRun(Host host, Consumer<String> log) {
    return forOneRun(host, List.of(), log);
  }

  /** The same, for a run that may test this host's own disk in these directories. */
  public static PeerServer forOneRun(Host host, List<Path> directories, Consumer<String> log) {
    return new PeerServer(
        () -> host, /* exclusive= */ false, directories, new MemoryBudget(Long.MAX_VALUE), log);
  }

  /**
   * Returns a server for unrelated clients. A port takes one client at a time, since a second would
   * distort the first one's figures. Storage tests are allowed in exactly these directories.
   */
  public static PeerServer forAnyRun(
      Supplier<Host> host, List<Path> directories, MemoryBudget budget, Consumer<String> log) {
    return new PeerServer(host, /* exclusive= */ true, directories, budget, log);
  }

  @Override
  public void accept(ControlChannel channel) {
    try {
      // The client must send its request within the peer timeout.
      channel.setTimeLimit(Duration.ZERO);
      PeerRequest request = channel.receive(PeerRequest.class);
      EndpointTask task = request.task();
      if (request.ownDisk() != null) {
        measureOwnDisk(request.ownDisk(), channel);
      } else if (request.load() != null) {
        channel.clearTimeLimit();
        channel.send(
            new LoadWatch.LoadState(LoadWatch.awaitLoad(barriers, request.load(), channel)));
      } else if (task == null) {
        channel.send(host.get());
      } else {
        measure(task, channel);
      }
    } catch (RuntimeException e) {
      log.accept(
          "With %s: %s".formatted(channel.peer(), MeasurementException.from(e).getMessage()));
    }
  }

  private void measure(EndpointTask task, ControlChannel channel) {

    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(task));
        var _ = reserveOrRefuse(channel, () -> reservePort(task));
        var _ = KernelLog.holdPosition();
        var flow = barriers.join(task)) {
      log.accept(Outcomes.describe(Sessions.measure(task, channel, flow.over(channel))));
    }
  }

  private Reservation reserveMemory(EndpointTask task) {
    RequestLimits.check(task);
    Workload workload = task.workload();
    return budget.reserve(workload.bufferBytes() + workload.queueBytes(), workload.label());
  }

  private Reservation reserveMemory(StorageStep step) {
    String directory = String.valueOf(step.work().serverDirectory());
    if (step.layer() != StorageLayer.ServerDisk || !directories.contains(Path.of(directory))) {
      throw MeasurementException.setup(
          "The server does not allow tests in %s.".formatted(directory),
          "Start it with: rdmabench serve --allow-directory " + directory);
    }
    RequestLimits.check(step);
    return budget.reserve(
        step.profiles().stream().mapToLong(FioProfile::bytesInFlight).max().orElse(0),
        step.work().test());
  }

  /** The flows of one round of one peer may share a port, if that round is meant to. */
  private synchronized Reservation reservePort(EndpointTask task) {
    String port = Port.label(task.self().device(), task.self().port());
    StepContext context = task.context();
    boolean shares = context.sharesClient() || context.is(Experiment.Kind.UnderLoad);
    if (exclusive && !busy.containsKey(port)) {
      barriers.forget(task.self().id());
    }
    return reserveExclusive(
        port,
        task.self().label(),
        shares ? List.of(task.peer().node(), context.round()) : new Object());
  }

  private synchronized Reservation reserveExclusive(String key, String label, Object holder) {
    List<Object> holders = busy.computeIfAbsent(key, _ -> new ArrayList<>());
    if (exclusive && !holders.stream().allMatch(holder::equals)) {
      throw MeasurementException.setup(
          label + " is busy with another measurement.", "Wait for that run to end.");
    }
    holders.add(holder);
    return () -> release(key, holder);
  }

  private synchronized void release(String key, Object holder) {
    busy.computeIfPresent(
        key, (_, holders) -> holders.remove(holder) && holders.isEmpty() ? null : holders);
  }

  private static Reservation reserveOrRefuse(ControlChannel client, Supplier<Reservation> reserve) {
    try {
      return reserve.get();
    } catch (RuntimeException refusal) {
      throw client.exchangeFailure(MeasurementException.from(refusal));
    }
  }

  /** Runs fio in an allowed directory. The server never mounts or connects for a client. */
  private void measureOwnDisk(StorageStep step, ControlChannel channel) {
    // Each run of fio has a timeout of its own.
    channel.clearTimeLimit();
    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(step));
        var _ =
            reserveOrRefuse(
                channel, () -> reserveExclusive(DISK, "The server's disk", new Object()));
        var _ = KernelLog.holdPosition();
        var client = new StorageClient(StorageEnvironment.ofCommandLine(), log)) {
      channel.whenBroken(client::stop);
      client.run(
          step,
          outcome -> {
            log.accept(outcome.describe());
            channel.send(new PeerRequest.DiskResponse(outcome));
          });
    }
    channel.send(new PeerRequest.DiskResponse(null));
  }
}

package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.MeasurementSession;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers callers. It plays whichever end it is asked to, so only the caller needs a plan. */
public final class PeerServer implements Consumer<ControlChannel> {
  /** No port has this name. */
  private static final String DISK = "/";

  private final Supplier<Host> host;
  private final boolean exclusive;
  private final List<Path> directories;
  private final MemoryBudget budget;
  private final Consumer<String> log;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();
  private final IncastBarrierRegistry barriers = new IncastBarrierRegistry();

  private PeerServer(
      Supplier<Host> host,
      boolean exclusive,
      List<Path> directories,
      MemoryBudget allowance,
      Consumer<String> log) {
    this.host = host;
    this.exclusive = exclusive;
    this.directories = directories.stream().map(path -> path.toAbsolutePath().normalize()).toList();
    this.budget = allowance;
    this.log = log;
  }

  /** For the callers of one run, whose planner keeps them apart and has checked that they fit. */
  public static PeerServer forOneRun(Host host, Consumer<String> log) {
    return new PeerServer(
        () -> host, /* exclusive= */ false, List.of(), new MemoryBudget(Long.MAX_VALUE), log);
  }

  /**
   * For callers that know nothing of each other. A port takes one at a time, since a second would
   * spoil the first one's figures. Storage may be measured in these very directories, and in no
   * other.
   */
  public static PeerServer forAnyRun(
      Supplier<Host> host, List<Path> directories, MemoryBudget allowance, Consumer<String> log) {
    return new PeerServer(host, /* exclusive= */ true, directories, allowance, log);
  }

  @Override
  public void accept(ControlChannel channel) {
    try {
      // A caller has the peer timeout to say what it wants.
      channel.setTimeLimit(Duration.ZERO);
      PeerRequest request = channel.receive(PeerRequest.class);
      EndpointTask duty = request.duty();
      if (request.ownDisk() != null) {
        measureOwnDisk(request.ownDisk(), channel);
      } else if (duty == null) {
        channel.send(host.get());
      } else {
        measure(duty, channel);
      }
    } catch (RuntimeException e) {
      log.accept(
          "With %s: %s".formatted(channel.peer(), MeasurementException.from(e).getMessage()));
    }
  }

  private void measure(EndpointTask duty, ControlChannel channel) {
    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(duty));
        var _ =
            reserveOrRefuse(
                channel,
                () ->
                    reserveExclusive(
                        Port.label(duty.self().device(), duty.self().port()),
                        duty.self().label()));
        var flow = barriers.join(duty, channel)) {
      log.accept(Outcomes.describe(MeasurementSession.measure(duty, channel, flow)));
    }
  }

  private MemoryBudget.Reservation reserveMemory(EndpointTask duty) {
    RequestLimits.check(duty);
    Workload workload = duty.workload();
    return budget.reserve(workload.bufferBytes() + workload.queueBytes(), workload.label());
  }

  private MemoryBudget.Reservation reserveMemory(StorageStep step) {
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

  private MemoryBudget.Reservation reserveExclusive(String key, String label) {
    if (exclusive && !busy.add(key)) {
      throw MeasurementException.setup(
          label + " is busy with another measurement.", "Wait for that run to end.");
    }
    return () -> busy.remove(key);
  }

  private static MemoryBudget.Reservation reserveOrRefuse(
      ControlChannel caller, Supplier<MemoryBudget.Reservation> taking) {
    try {
      return taking.get();
    } catch (RuntimeException refusal) {
      throw caller.exchangeFailure(MeasurementException.from(refusal));
    }
  }

  /** It never mounts or connects for a caller. */
  private void measureOwnDisk(StorageStep step, ControlChannel channel) {
    // Each run of fio has a deadline of its own.
    channel.clearTimeLimit();
    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(step));
        var _ = reserveOrRefuse(channel, () -> reserveExclusive(DISK, "The server's disk"));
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

package io.rdmabench.runner.peer;

import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.storage.Layer;
import io.rdmabench.crds.storage.Profile;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.engine.Duty;
import io.rdmabench.runner.engine.Side;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.Surroundings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers callers. It plays whichever end it is asked to, so only the caller needs a plan. */
public final class Responder implements Consumer<Channel> {
  /** No port has this name. */
  private static final String DISK = "/";

  private final Supplier<Host> host;
  private final boolean exclusive;
  private final List<Path> directories;
  private final Allowance budget;
  private final Consumer<String> log;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();
  private final StartingGates barriers = new StartingGates();

  private Responder(
      Supplier<Host> host,
      boolean exclusive,
      List<Path> directories,
      Allowance allowance,
      Consumer<String> log) {
    this.host = host;
    this.exclusive = exclusive;
    this.directories = directories.stream().map(path -> path.toAbsolutePath().normalize()).toList();
    this.budget = allowance;
    this.log = log;
  }

  /** For the callers of one run, whose planner keeps them apart and has checked that they fit. */
  public static Responder forOneRun(Host host, Consumer<String> log) {
    return new Responder(
        () -> host, /* exclusive= */ false, List.of(), new Allowance(Long.MAX_VALUE), log);
  }

  /**
   * For callers that know nothing of each other. A port takes one at a time, since a second would
   * spoil the first one's figures. Storage may be measured in these very directories, and in no
   * other.
   */
  public static Responder forAnyRun(
      Supplier<Host> host, List<Path> directories, Allowance allowance, Consumer<String> log) {
    return new Responder(host, /* exclusive= */ true, directories, allowance, log);
  }

  @Override
  public void accept(Channel channel) {
    try {
      // A caller has the peer timeout to say what it wants.
      channel.setTimeLimit(Duration.ZERO);
      Request request = channel.receive(Request.class);
      Duty duty = request.duty();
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

  private void measure(Duty duty, Channel channel) {
    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(duty));
        var _ =
            reserveOrRefuse(
                channel,
                () ->
                    reserveExclusive(
                        Port.label(duty.self().device(), duty.self().port()),
                        duty.self().label()));
        var flow = barriers.join(duty, channel)) {
      log.accept(Outcomes.describe(Side.measure(duty, channel, flow)));
    }
  }

  private Allowance.Loan reserveMemory(Duty duty) {
    RequestLimits.check(duty);
    Workload workload = duty.workload();
    return budget.reserve(workload.bufferBytes() + workload.queueBytes(), workload.label());
  }

  private Allowance.Loan reserveMemory(StorageStep step) {
    String directory = String.valueOf(step.work().serverDirectory());
    if (step.layer() != Layer.ServerDisk || !directories.contains(Path.of(directory))) {
      throw MeasurementException.setup(
          "The server does not allow tests in %s.".formatted(directory),
          "Start it with: rdmabench serve --allow-directory " + directory);
    }
    RequestLimits.check(step);
    return budget.reserve(
        step.profiles().stream().mapToLong(Profile::bytesInFlight).max().orElse(0),
        step.work().test());
  }

  private Allowance.Loan reserveExclusive(String key, String label) {
    if (exclusive && !busy.add(key)) {
      throw MeasurementException.setup(
          label + " is busy with another measurement.", "Wait for that run to end.");
    }
    return () -> busy.remove(key);
  }

  private static Allowance.Loan reserveOrRefuse(Channel caller, Supplier<Allowance.Loan> taking) {
    try {
      return taking.get();
    } catch (RuntimeException refusal) {
      throw caller.exchangeFailure(MeasurementException.from(refusal));
    }
  }

  /** It never mounts or connects for a caller. */
  private void measureOwnDisk(StorageStep step, Channel channel) {
    // Each run of fio has a deadline of its own.
    channel.clearTimeLimit();
    try (var _ = reserveOrRefuse(channel, () -> reserveMemory(step));
        var _ = reserveOrRefuse(channel, () -> reserveExclusive(DISK, "The server's disk"));
        var client = new StorageClient(Surroundings.ofCommandLine(), log)) {
      channel.whenBroken(client::stop);
      client.run(
          step,
          outcome -> {
            log.accept(outcome.describe());
            channel.send(new Request.DiskAnswer(outcome));
          });
    }
    channel.send(new Request.DiskAnswer(null));
  }
}

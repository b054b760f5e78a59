package io.rdmabench.runner.storage;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.KernelLog;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.block.BlockTarget;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.Fio;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import io.rdmabench.runner.storage.file.FileTarget;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs this host's storage steps, one at a time. It detaches the target when the test's last step
 * ends, fails or is stopped, and when the JVM shuts down.
 */
public final class StorageClient implements AutoCloseable {
  private final StorageEnvironment environment;
  private final Consumer<String> log;
  private final BiFunction<CleanupRecordFile, CommandRunner, StorageTarget> targets;
  private final Thread onExit = new Thread(this::stop, "storage clean-up");
  private volatile boolean stopped;
  private @Nullable Attached attached;

  /**
   * The target that is attached or being attached.
   *
   * @param outcomes receives a failure of the cleanup, even one between two steps
   * @param file absent until the target is ready
   */
  private record Attached(
      StorageStep step,
      Consumer<StorageOutcome> outcomes,
      CleanupRecordFile recordFile,
      StorageTarget target,
      CommandRunner commands,
      @Nullable FioFile file) {}

  public StorageClient(StorageEnvironment environment, Consumer<String> log) {
    this(environment, log, (recordFile, commands) -> targetOf(recordFile, environment, commands));
  }

  StorageClient(
      StorageEnvironment environment,
      Consumer<String> log,
      BiFunction<CleanupRecordFile, CommandRunner, StorageTarget> targets) {
    this.targets = targets;
    this.environment = environment;
    this.log = log;
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  /** Runs one step. After a failure, the test's remaining steps on this host do nothing. */
  public synchronized void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    boolean staysAttached = false;
    try {
      if (step.attaches() && !stopped) {
        attach(step, outcomes);
      }
      for (FioProfile profile : step.profiles()) {
        if (attached != null) {
          outcomes.accept(measure(step, attached, profile));
        }
      }
      staysAttached = !step.detaches();
    } catch (CancellationException e) {
      log.accept("%s was stopped.".formatted(step.work().test()));
    } catch (RuntimeException e) {
      outcomes.accept(StorageException.from(e).toOutcome(step));
    } finally {
      if (!staysAttached) {
        detach();
      }
    }
  }

  /**
   * Stops the current step and all later ones, and waits for the cleanup. Any thread may call it.
   */
  public void stop() {
    stopped = true;
    synchronized (this) {
      detach();
    }
  }

  @Override
  public void close() {
    stop();
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // The hook is running, and finds nothing left to do.
    }
  }

  static StorageTarget targetOf(
      CleanupRecordFile recordFile, StorageEnvironment environment, CommandRunner commands) {
    return recordFile.record().work().target() instanceof TargetSpec.Block block
        ? BlockTarget.of(block, recordFile, environment, commands)
        : new FileTarget(recordFile, environment, commands);
  }

  private void attach(StorageStep step, Consumer<StorageOutcome> outcomes) {
    StorageWork work =
        step.layer() == StorageLayer.ServerDisk ? step.work().onServerDisk() : step.work();
    var commands = new CommandRunner(work.stallTimeout(), () -> stopped);
    new LeftoverCleaner(environment)
        .cleanUpTargetOf(work)
        .forEach(reason -> outcomes.accept(leftBehind(work, reason).toOutcome(step)));
    CleanupRecordFile recordFile =
        CleanupRecordFile.create(
            environment.stateDirectory(),
            CleanupRecord.of(environment.owner(), work, step.layer() != StorageLayer.Tcp));
    StorageTarget target = targets.apply(recordFile, commands);
    attached = new Attached(step, outcomes, recordFile, target, commands, null);
    FioFile file = target.attach(step.clientsAtOnce());
    attached = new Attached(step, outcomes, recordFile, target, commands, file);
  }

  private static StorageOutcome measure(StorageStep step, Attached attached, FioProfile profile) {
    FioFile file = requireNonNull(attached.file());
    StorageWork work = attached.recordFile().record().work();
    attached.target().beforeProfile();
    if (profile.writes()) {
      attached.target().beforeWriting(file);
    }
    var counters = new TrafficCounters(SystemFiles.LIVE, profile, file.transport().get());
    FioResult figures;
    try {
      figures = counters.withCpu(new Fio(attached.commands(), work, file).measure(profile));
    } catch (StorageException e) {
      throw e.withObservations(observations(step, counters, 0));
    }
    RdmaProof proof = counters.proof(file.transport().get(), figures);
    if (step.layer() == StorageLayer.Tcp && proof.kernel().transport() != TransportType.Tcp) {
      throw StorageException.setup(
          "The kernel used a connection that this host has already, and not TCP. "
              + proof.kernel().evidence(),
          "Remove compare.tcp, or end that connection first.");
    }
    return new StorageOutcome.Io(
        work.test(),
        step.node(),
        step.layer(),
        new AttachedTarget(
            work.target().kind(), work.target().label(), file.sizeBytes(), file.wwid()),
        profile,
        step.clientsAtOnce(),
        figures,
        proof,
        observations(step, counters, figures.seconds()));
  }

  private static List<HostObservations> observations(
      StorageStep step, TrafficCounters counters, double seconds) {
    if (!step.layer().isOverRdma()) {
      return List.of();
    }
    var deltas = counters.counterDeltas();
    var kernelLog = KernelLog.newLines().orElse(List.of());
    return List.of(new HostObservations(step.node(), seconds, deltas, kernelLog));
  }

  /** Detaches the target. If that fails, its record is kept for the next test of that target. */
  private void detach() {
    Attached ending = attached;
    attached = null;
    if (ending == null) {
      return;
    }
    try (var _ = ending.recordFile()) {
      ending.target().detach();
    } catch (RuntimeException e) {
      String reason = StorageException.from(e).getMessage();
      StorageWork work = ending.recordFile().record().work();
      ending.outcomes().accept(leftBehind(work, reason).toOutcome(ending.step()));
    }
  }

  private StorageException leftBehind(StorageWork work, String reason) {
    return new StorageException(
        Cause.StorageLeftBehind,
        "Something of ours may be left on %s. %s".formatted(work.target().label(), reason),
        "Once nothing uses it and its server answers, run this test on this host again. That removes it first, going by the record in %s."
            .formatted(environment.stateDirectory()));
  }
}

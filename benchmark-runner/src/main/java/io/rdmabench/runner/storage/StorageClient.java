package io.rdmabench.runner.storage;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.KernelLog;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.Fio;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out this host's storage steps, one at a time. Whatever it attaches is gone when its last
 * step ends, fails or is stopped, and when the JVM is told to exit.
 */
public final class StorageClient implements AutoCloseable {
  private final StorageEnvironment surroundings;
  private final Consumer<String> log;
  private final BiFunction<CleanupRecordFile, CommandRunner, StorageTarget> targets;
  private final Thread onExit = new Thread(this::stop, "storage clean-up");
  private volatile boolean stopped;
  private @Nullable Attached attached;

  /**
   * The site is absent until the target is ready.
   *
   * @param outcomes hears of a clean-up that fails, even one that comes between two steps
   */
  private record Attached(
      StorageStep step,
      Consumer<StorageOutcome> outcomes,
      CleanupRecordFile record,
      StorageTarget target,
      CommandRunner programs,
      @Nullable FioFile site) {}

  public StorageClient(StorageEnvironment surroundings, Consumer<String> log) {
    this(surroundings, log, (record, programs) -> StorageTarget.of(record, surroundings, programs));
  }

  StorageClient(
      StorageEnvironment surroundings,
      Consumer<String> log,
      BiFunction<CleanupRecordFile, CommandRunner, StorageTarget> targets) {
    this.targets = targets;
    this.surroundings = surroundings;
    this.log = log;
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  /** After a failure, the rest of that test's steps on this host do nothing. */
  public synchronized void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    boolean stays = false;
    try {
      if (step.attaches() && !stopped) {
        attach(step, outcomes);
      }
      for (FioProfile profile : step.profiles()) {
        if (attached != null) {
          outcomes.accept(measure(step, attached, profile));
        }
      }
      stays = !step.detaches();
    } catch (CancellationException e) {
      log.accept("%s was stopped.".formatted(step.work().test()));
    } catch (RuntimeException e) {
      outcomes.accept(StorageException.from(e).toOutcome(step));
    } finally {
      if (!stays) {
        detach();
      }
    }
  }

  /**
   * Ends the step that is running, and all later ones, and waits for the clean-up. Any thread may
   * call it.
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

  private void attach(StorageStep step, Consumer<StorageOutcome> outcomes) {
    StorageWork work =
        step.layer() == StorageLayer.ServerDisk ? step.work().onServerDisk() : step.work();
    var programs = new CommandRunner(work.stallTimeout(), () -> stopped);
    new LeftoverCleaner(surroundings)
        .cleanUpTargetOf(work)
        .forEach(why -> outcomes.accept(leftBehind(work, why).toOutcome(step)));
    CleanupRecordFile record =
        CleanupRecordFile.create(
            surroundings.stateDirectory(),
            CleanupRecord.of(surroundings.owner(), work, step.layer() != StorageLayer.Tcp));
    StorageTarget target = targets.apply(record, programs);
    attached = new Attached(step, outcomes, record, target, programs, null);
    FioFile site = target.attach(step.clientsAtOnce());
    attached = new Attached(step, outcomes, record, target, programs, site);
  }

  private static StorageOutcome measure(StorageStep step, Attached attached, FioProfile profile) {
    FioFile site = requireNonNull(attached.site());
    StorageWork work = attached.record().intent().work();
    attached.target().beforeProfile();
    if (profile.writes()) {
      attached.target().beforeWriting(site);
    }
    var meter = new TrafficCounters(SystemFiles.LIVE, profile, site.transport().get());
    FioResult figures;
    try {
      figures = meter.withCpu(new Fio(attached.programs(), work, site).measure(profile));
    } catch (StorageException e) {
      throw e.withObservations(observations(step, meter, 0));
    }
    RdmaProof proof = meter.proof(site.transport().get(), figures);
    if (step.layer() == StorageLayer.Tcp
        && proof.kernel().transport() != StorageTransport.TransportType.Tcp) {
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
            work.target().kind(), work.target().label(), site.sizeBytes(), site.wwid()),
        profile,
        step.clientsAtOnce(),
        figures,
        proof,
        observations(step, meter, figures.seconds()));
  }

  private static List<HostObservations> observations(
      StorageStep step, TrafficCounters meter, double seconds) {
    return step.layer().isOverRdma()
        ? List.of(
            new HostObservations(
                step.node(),
                seconds,
                meter.counterDeltas(),
                KernelLog.newLines().orElse(List.of())))
        : List.of();
  }

  /** What cannot be removed stays on record, for the next test of that target. */
  private void detach() {
    Attached ending = attached;
    attached = null;
    if (ending == null) {
      return;
    }
    try (var _ = ending.record()) {
      ending.target().detach();
    } catch (RuntimeException e) {
      String why = StorageException.from(e).getMessage();
      ending
          .outcomes()
          .accept(leftBehind(ending.record().intent().work(), why).toOutcome(ending.step()));
    }
  }

  private StorageException leftBehind(StorageWork work, String why) {
    return new StorageException(
        StorageOutcome.Cause.StorageLeftBehind,
        "Something of ours may be left on %s. %s".formatted(work.target().label(), why),
        "Once nothing uses it and its server answers, run this test on this host again. That removes it first, going by the record in %s."
            .formatted(surroundings.stateDirectory()));
  }
}

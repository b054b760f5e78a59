package io.rdmabench.runner.storage.common;

import io.rdmabench.runner.storage.block.BlockTarget;
import io.rdmabench.runner.storage.block.Disks;
import io.rdmabench.runner.storage.block.IscsiInitiator;
import io.rdmabench.runner.storage.block.NvmeInitiator;
import io.rdmabench.runner.storage.block.UdevIgnoreRule;
import io.rdmabench.runner.storage.file.FileTarget;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A storage target, from before it is attached until nothing of ours is left on it. */
public interface StorageTarget {

  /**
   * Mounts or connects, and makes ready what fio works on. Call {@link #detach} even if it fails.
   */
  FioFile attach(int clientsAtOnce);

  /** Throws if the target is no longer fit to be measured. */
  default void beforeProfile() {}

  /** Throws if the site is no longer ours to write to. */
  default void beforeWriting(FioFile site) {}

  /** Removes what {@link #attach} made. */
  void detach();

  /** Removes what an earlier process made, going by its record alone. */
  void cleanUpFromRecord();

  static StorageTarget of(CleanupRecordFile record, StorageEnvironment surroundings, CommandRunner programs) {
    StorageWork work = record.intent().work();
    var udev = new UdevIgnoreRule(record.intent().name(), surroundings, programs);
    Consumer<Duration> sleeper = time -> LockSupport.parkNanos(time.toNanos());
    return switch (work.target()) {
      case TargetSpec.Nvme nvme ->
          new BlockTarget(
              work,
              nvme,
              new NvmeInitiator(nvme, SystemFiles.LIVE, record, udev, surroundings, programs),
              Disks.of(surroundings),
              udev,
              programs,
              sleeper);
      case TargetSpec.Iser iser ->
          new BlockTarget(
              work,
              iser,
              new IscsiInitiator(iser, record, udev, surroundings, programs),
              Disks.of(surroundings),
              udev,
              programs,
              sleeper);
      default -> new FileTarget(record, surroundings, programs);
    };
  }
}

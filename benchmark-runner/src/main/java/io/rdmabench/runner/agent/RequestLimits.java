package io.rdmabench.runner.agent;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;

/**
 * Checks a request against the limits of an RdmaBenchmark, since the server cannot trust that the
 * client did. Within them no size overflows, threads and queues are few, and all work ends.
 */
final class RequestLimits {
  private RequestLimits() {}

  static void check(EndpointTask task) {
    Workload workload = task.workload();
    Settings settings = workload.settings();
    require("the message size", workload.messageSizeBytes(), TestSpec.MAX_MESSAGE_BYTES);
    require("queuePairs", workload.queuePairs(), TestSpec.MAX_QUEUE_PAIRS);
    require("threads", settings.threads(), TestSpec.MAX_THREADS);
    require("batchSize", workload.slots(), TestSpec.MAX_DEPTH);
    require("txDepth", settings.txDepth(), TestSpec.MAX_DEPTH);
    require("postList", settings.postList(), TestSpec.MAX_DEPTH);
    require("signalEvery", settings.signalEvery(), TestSpec.MAX_DEPTH);
    if (settings.durationMillis() != null) {
      require(
          "the milliseconds",
          settings.durationMillis(),
          TestSpec.MAX_BURN_IN_MEASUREMENT.toMillis());
    } else {
      require("iterations", requireNonNullElse(settings.iterations(), 0), TestSpec.MAX_ITERATIONS);
    }
    if (!settings.transport().isRdma()) {
      require("threads", settings.threads(), workload.queuePairs());
    }
    // The device name becomes part of paths under /sys.
    if (!task.self().device().matches("(?!\\.\\.?$)[^/\\p{Cntrl}]{1,64}")) {
      throw refusal("a device that cannot exist");
    }
  }

  static void check(StorageStep step) {
    StorageWork work = step.work();
    require("the file's size", work.sizeBytes(), StorageTestSpec.MAX_SIZE_BYTES);
    require("the seconds", work.duration().toSeconds(), TestSpec.MAX_DURATION.toSeconds());
    require(
        "stallTimeout",
        work.stallTimeout().toSeconds(),
        StorageTestSpec.MAX_STALL_TIMEOUT.toSeconds());
    require("the profiles", Math.max(1, step.profiles().size()), 2L * StorageTestSpec.MAX_PROFILES);
    for (FioProfile profile : step.profiles()) {
      require("blockSize", profile.blockSizeBytes(), StorageTestSpec.MAX_BLOCK_BYTES);
      require("depth", profile.depth(), StorageTestSpec.MAX_DEPTH);
      require("jobs", profile.jobs(), StorageTestSpec.MAX_JOBS);
    }
  }

  private static void require(String what, long value, long max) {
    if (value < 1 || value > max) {
      throw refusal("%d as %s, and the limit is 1 to %d".formatted(value, what, max));
    }
  }

  private static MeasurementException refusal(String what) {
    return MeasurementException.setup(
        "The caller asked for " + what + ".", "Run the same release on both ends.");
  }
}

package io.rdmabench.runner.perftest;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.ffm.verbs.AddressVector;

/**
 * The perftest server that a test needs. The handshake cannot set its flags, so every failure's
 * remedy gives the command line to run.
 *
 * @param task the task with the largest message size
 */
record PerftestServer(ControlAddress address, EndpointTask task, ServerFlags flags) {
  String commandLine() {
    Workload workload = task.workload();
    PathAttributes route = task.path();
    Gid gid = task.self().gid();
    Integer reads = workload.settings().outstandingReads();
    return (workload.settings().operation() == Operation.Read ? "ib_read_bw" : "ib_write_bw")
        + (flags.allSizes() ? " -a" : " -s " + workload.messageSizeBytes())
        + " -q "
        + workload.queuePairs()
        + flags.words()
        + (reads == null ? "" : " -o " + reads)
        + (gid == null || gid.type() != Gid.Type.InfiniBand ? "" : " -x " + gid.index())
        + (route.serviceLevel() == 0 ? "" : " -S " + route.serviceLevel())
        + (route.dscp() == 0 ? "" : " --tclass " + AddressVector.trafficClass(route.dscp()))
        + switch (requireNonNull(workload.settings().memory().type())) {
          case Host -> "";
          case Cuda -> " --use_cuda=0";
          case Rocm -> " --use_rocm=0";
        }
        + (address.port() == PerftestClient.DEFAULT_PORT ? "" : " -p " + address.port());
  }

  String remedy() {
    return "A perftest server ends after one run. On %s, run: %s"
        .formatted(address.host(), commandLine());
  }

  MeasurementException mismatch(String what) {
    return mismatch(what, remedy());
  }

  MeasurementException mismatch(String what, String remedy) {
    return failure(Cause.SetupFailed, what, remedy);
  }

  MeasurementException lost(String how) {
    return failure(Cause.PeerLost, how, "Its own output may say why. " + remedy());
  }

  private MeasurementException failure(Cause cause, String what, String remedy) {
    return new MeasurementException(
        cause,
        "The perftest server on %s %s.".formatted(address.label(), what),
        remedy,
        /* namesLocation= */ true);
  }
}

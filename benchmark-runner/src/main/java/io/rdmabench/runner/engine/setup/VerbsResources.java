package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.ConnectionManager;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.ProtectionDomain;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpInitAttr;
import io.rdmabench.runner.ffm.verbs.ReceiveQueue;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.system.Numa;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint's device, protection domain, registered buffer and completion queues, before any
 * queue pair exists. The scope releases them.
 *
 * @param numaNode the node that the threads and the buffer are on, if they were bound to one
 * @param workerAttrs for each worker thread, the attributes and completion queues of its queue
 *     pairs
 */
public record VerbsResources(
    NativeScope scope,
    @Nullable Integer numaNode,
    VerbsDevice device,
    Connection connection,
    ProtectionDomain pd,
    MessageBuffer buffer,
    MemoryRegion mr,
    List<QpInitAttr> workerAttrs) {
  /** What perftest sends inline in latency tests, on the cards that it knows. */
  private static final int DEFAULT_INLINE_BYTES = 220;

  private static final int MAX_RX_DEPTH = 512;
  private static final int MAX_RECEIVES_PER_WORKER = 16384;

  /** Binds the calling thread to the card's NUMA node for good, and creates the resources there. */
  public static VerbsResources create(NativeScope scope, EndpointTask task) {
    Settings settings = task.settings();
    String name = task.self().device();
    Integer numaNode = new Numa(SystemFiles.LIVE).bindThread(task.numaNode(), name).orElse(null);
    VerbsDevice direct = VerbsDevice.open(scope, name);
    boolean rdmaCm = settings.connection() == Connection.RdmaCm || direct.queryDevice().iwarp();
    VerbsDevice device = rdmaCm ? ConnectionManager.open(scope, name) : direct;
    requireActive(device, task.self());
    ProtectionDomain pd = device.allocPd();
    MessageBuffer buffer = BufferAllocator.allocate(scope, task);
    // A write ping-pong polls the last byte, which must then land last: no relaxed ordering.
    boolean pollsLastByte = settings.pingPongs() && settings.operation() == Operation.Write;
    MemoryRegion mr = pd.regMr(buffer, settings.operation().isAtomic(), !pollsLastByte);
    Connection connection = rdmaCm ? Connection.RdmaCm : Connection.Direct;
    return new VerbsResources(
        scope, numaNode, device, connection, pd, buffer, mr, workerAttrs(device, pd, task));
  }

  int inlineBytes() {
    return workerAttrs.getFirst().inlineBytes();
  }

  static void requireActive(VerbsDevice device, Endpoint self) {
    Port.State state = device.queryPort(self.port()).state();
    if (state != Port.State.Active) {
      throw new MeasurementException(
          Cause.PortDown,
          "The port is %s, not Active.".formatted(state),
          "Check its cable and its switch port, and the kernel log for a link flap. On a virtual"
              + " function, first check whether its physical port is down too.");
    }
  }

  private static List<QpInitAttr> workerAttrs(
      VerbsDevice device, ProtectionDomain pd, EndpointTask task) {
    Settings settings = task.settings();
    VerbsDevice.DeviceAttr limits = device.queryDevice();
    int qps = Math.ceilDiv(task.workload().queuePairs(), settings.threads());
    int txDepth = task.postsSends() ? settings.txDepth() : 1;
    int wantedRxDepth = Math.clamp(MAX_RECEIVES_PER_WORKER / qps, 4, MAX_RX_DEPTH);
    int rxDepth = task.postsReceives() ? Math.min(limits.maxQpWr(), wantedRxDepth) : 1;
    // After an error every work request completes, signaled or not. Leave room for that if the
    // device allows it.
    int signaled = qps * Math.ceilDiv(txDepth, settings.signalEvery());
    int sendCqe = Math.max(signaled, Math.min(qps * txDepth, limits.maxCqe()));
    boolean usesSrq = settings.sharedReceiveQueue() && task.postsReceives();
    var attrs = new ArrayList<QpInitAttr>();
    for (int worker = 0; worker < settings.threads(); worker++) {
      CompletionQueue sendCq = device.createCq(sendCqe, settings.completion());
      CompletionQueue recvCq = device.createCq(qps * rxDepth, settings.completion());
      ReceiveQueue srq = usesSrq ? pd.createSrq(qps * rxDepth) : null;
      var attr =
          new QpInitAttr(settings.transport(), sendCq, recvCq, srq, txDepth, rxDepth, 0, null);
      attrs.add(hasOnePoster(task) ? pd.forOneThread(attr) : attr);
    }
    int inlineBytes = chooseInlineBytes(pd, attrs.getFirst(), task);
    return attrs.stream().map(attr -> attr.withInline(inlineBytes)).toList();
  }

  /**
   * Whether exactly one thread posts to a worker's queue pairs. The target of a write has none. An
   * endpoint that both sends and receives has two, except in a ping-pong.
   */
  private static boolean hasOnePoster(EndpointTask task) {
    return task.settings().pingPongs() || task.postsSends() != task.postsReceives();
  }

  private static int chooseInlineBytes(ProtectionDomain pd, QpInitAttr attr, EndpointTask task) {
    Integer requested = task.settings().inlineBytes();
    if (requested != null) {
      if (requested > 0 && !pd.supports(attr.withInline(requested)) && pd.supports(attr)) {
        throw MeasurementException.setup(
            "The device cannot send %d bytes inline.".formatted(requested),
            "Lower inlineBytes, or leave it out.");
      }
      return requested;
    }
    long bytes = task.workload().messageSizeBytes();
    // The CPU copies inline data, and it cannot read a GPU's memory.
    return task.settings().pingPongs()
            && !task.settings().memory().usesGpu()
            && bytes <= DEFAULT_INLINE_BYTES
            && pd.supports(attr.withInline((int) bytes))
        ? (int) bytes
        : 0;
  }
}

package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.List;

/**
 * Refuses the settings that verbs forbids, or that would have no effect. Unlike perftest, it never
 * adjusts one to fit.
 */
final class WorkloadValidator {
  private final TestSpec spec;
  private final Workload workload;
  private final Settings settings;
  private final Operation operation;
  private final FieldErrors errors;

  WorkloadValidator(TestSpec spec, Workload workload, FieldErrors errors) {
    this.spec = spec;
    this.workload = workload;
    this.errors = errors;
    settings = workload.settings();
    operation = settings.operation();
  }

  void check(PatternSpec pattern, List<Rail> rails) {
    checkCombinations();
    LoadValidator.check(spec, pattern, settings, errors);
    if (settings.transport().isRdma()) {
      checkVerbs(rails);
      EveryMessageValidator.check(spec, settings, pattern, errors);
    } else {
      checkTcp(pattern);
    }
    if (pattern.type() == PatternSpec.Type.Incast) {
      checkIncast();
    }
  }

  private void checkVerbs(List<Rail> rails) {
    checkTransport();
    checkOperation();
    checkMemory();
    switch (settings.measure()) {
      case Bandwidth -> checkQueueing();
      case Latency -> checkLatency();
      case Batch -> checkBatch();
    }
    if (settings.rateLimitPerSecond() != null) {
      checkRateLimit(settings.rateLimitPerSecond());
    }
    rails.forEach(this::checkRail);
  }

  private void checkTcp(PatternSpec pattern) {
    errors.addIf(
        operation != Operation.Send,
        "TCP only sends and receives, so it cannot do %s. Leave operation out."
            .formatted(operation));
    errors.addIf(
        settings.measure() == Measure.Batch,
        "a batch is made of RDMA writes or reads. With TCP, use measure Bandwidth or Latency.");
    errors.addIf(
        settings.measure() != Measure.Batch
            && (settings.txDepth() > 1 || settings.postList() > 1 || settings.signalEvery() > 1),
        "TCP hands the kernel one message at a time. Remove txDepth, postList and signalEvery.");
    errors.addIf(
        settings.inlineBytes() != null
            || settings.outstandingReads() != null
            || settings.sharedReceiveQueue()
            || settings.connection() != null,
        "inlineBytes, outstandingReads, sharedReceiveQueue and connection are for queue pairs, and"
            + " TCP has none. Remove them.");
    errors.addIf(
        settings.completion() == Completion.Poll,
        "TCP has no completion queue to poll: its threads sleep until data comes. Remove"
            + " completion.");
    MemorySpec memory = settings.memory();
    errors.addIf(
        memory.usesGpu() || memory.gpu() != null || memory.registration() != null,
        "the kernel copies TCP's data, and it cannot reach a GPU's memory. Use host memory.");
    errors.addIf(
        settings.rateLimitPerSecond() != null,
        "rateLimit times each message until the card acknowledges it, which a socket does not tell."
            + " Remove it, or use transport RC.");
    errors.addIf(
        settings.verifyEveryMessage(),
        "over TCP only the last message of each connection is checked. Remove verifyEveryMessage,"
            + " or use transport RC.");
    errors.addIf(
        pattern.type() == PatternSpec.Type.Loopback,
        "TCP within one host never reaches the card. Give this test two nodes and another pattern"
            + " than Loopback.");
    errors.addIf(
        pattern.type() == PatternSpec.Type.AllReduce,
        "pattern AllReduce runs over RDMA only. Use transport RC, or for TCP pattern AllToAll.");
  }

  private void checkTransport() {
    Transport transport = settings.transport();
    errors.addIf(
        transport.connected() && !transport.reliable() && operation.fetches(),
        "UC has no acknowledgements, so it cannot do %s. Use transport RC.".formatted(operation));
    errors.addIf(
        !transport.connected() && operation != Operation.Send,
        "UD carries only sends, not %s. Use operation Send, or transport RC.".formatted(operation));
    errors.addIf(
        !transport.connected() && workload.messageSizeBytes() > Port.LARGEST_MTU_BYTES,
        "a UD message is one packet, of 4Ki at most. Use smaller sizes, or transport RC.");
    errors.addIf(
        transport == Transport.UC && settings.sharedReceiveQueue(),
        "verbs offers shared receive queues on RC and UD, not on UC. Remove sharedReceiveQueue.");
    errors.addIf(
        transport != Transport.RC && settings.connection() == Connection.RdmaCm,
        "connection RdmaCm makes RC queue pairs, not %s. Use connection Direct."
            .formatted(transport));
  }

  private void checkOperation() {
    errors.addIf(
        operation.isAtomic() && workload.messageSizeBytes() != Long.BYTES,
        "%s works on exactly 8 bytes. Leave the sizes out.".formatted(operation));
    errors.addIf(
        operation.fetches() && requireNonNullElse(settings.inlineBytes(), 0) > 0,
        "%s sends no payload, so nothing can go inline. Remove inlineBytes.".formatted(operation));
    errors.addIf(
        !operation.fetches() && settings.outstandingReads() != null,
        "outstandingReads limits reads and atomics, not %s. Remove it, or set txDepth."
            .formatted(operation));
    errors.addIf(
        !operation.consumesReceive() && settings.sharedReceiveQueue(),
        "%s uses no receive queue. Remove sharedReceiveQueue, or use Send or WriteWithImmediate."
            .formatted(operation));
  }

  private void checkCombinations() {
    errors.addIf(
        settings.threads() > workload.queuePairs(),
        "%d threads cannot share out %s. Give each thread at least one."
            .formatted(
                settings.threads(),
                Figures.count(workload.queuePairs(), settings.transport().streamNoun())));
    errors.addIf(
        settings.measure() != Measure.Batch && spec.batchSize() != null,
        "batchSize belongs to measure Batch. Remove it, or set that.");
    errors.addIf(
        settings.bidirectional() && settings.measure() != Measure.Bandwidth,
        "bidirectional works with measure Bandwidth, not %s. Remove it."
            .formatted(settings.measure()));
    errors.addIf(
        settings.bidirectional() && settings.iterations() != null,
        "with iterations one direction would end first, and their sum would be too high. Give a"
            + " bidirectional test a duration.");
  }

  private void checkMemory() {
    MemorySpec memory = settings.memory();
    if (!memory.usesGpu()) {
      errors.addIf(
          memory.gpu() != null || memory.registration() != null,
          "memory.gpu and memory.registration are for a GPU's memory. Set memory.type to Cuda or"
              + " Rocm, or remove them.");
      return;
    }
    errors.addIf(
        settings.pingPongs() && operation == Operation.Write,
        "write latency has the CPU watch the message's last byte, which it cannot do in a GPU's"
            + " memory. Use operation WriteWithImmediate, Send or Read.");
    errors.addIf(
        requireNonNullElse(settings.inlineBytes(), 0) > 0,
        "the CPU copies what goes inline, and it cannot read a GPU's memory. Remove inlineBytes.");
    errors.addIf(
        memory.usesHugePages(),
        "huge pages are the host's memory, not a GPU's. Remove memory.hugePages.");
    MemorySpec.Gpu gpu = memory.gpu();
    if (gpu != null) {
      FieldErrors here = errors.in("memory.gpu");
      here.addIf(
          (gpu.index() == null) == (gpu.pciAddress() == null),
          "give either index or pciAddress. For the nearest GPU, leave memory.gpu out.");
      here.addIf(
          gpu.pciAddress() != null && !gpu.pciAddress().matches(RailResolver.PCI_ADDRESS),
          "\"%s\" is not a PCI address. Write it like 0000:1b:00.0.".formatted(gpu.pciAddress()));
    }
  }

  private void checkQueueing() {
    int postList = settings.postList();
    int signalEvery = settings.signalEvery();
    errors.addIf(
        Math.max(postList, signalEvery) > settings.txDepth(),
        "postList %d and signalEvery %d must fit in the send queue. Raise txDepth from %d."
            .formatted(postList, signalEvery, settings.txDepth()));
    errors.addIf(
        postList % signalEvery != 0 && signalEvery % postList != 0,
        "signalEvery %d is neither a multiple nor a divisor of postList %d. Change one of them."
            .formatted(signalEvery, postList));
    errors.addIf(
        settings.iterations() != null && settings.iterations() % postList != 0,
        "iterations %d is not a multiple of postList %d. Change one of them."
            .formatted(settings.iterations(), postList));
  }

  private void checkLatency() {
    errors.addIf(
        settings.postList() > 1 || settings.signalEvery() > 1,
        "latency times each message by itself. Remove postList and signalEvery.");
    errors.addIf(
        settings.pingPongs()
            && operation == Operation.Write
            && settings.completion() == Completion.Event,
        "a plain write raises no event where it lands. Use operation WriteWithImmediate, or"
            + " completion Poll.");
  }

  private void checkBatch() {
    errors.addIf(
        operation != Operation.Write && operation != Operation.Read,
        "a batch is made of writes or reads, not %s. Change the operation.".formatted(operation));
    errors.addIf(
        !settings.transport().reliable(),
        "on %s a completion does not mean that a batch has arrived. Use transport RC."
            .formatted(settings.transport()));
    errors.addIf(
        spec.txDepth() != null || spec.postList() != null || spec.signalEvery() != null,
        "a batch is posted whole, so batchSize takes the place of txDepth, postList and"
            + " signalEvery. Remove them.");
    errors.addIf(settings.threads() > 1, "one thread times a batch. Remove threads.");
    errors.addIf(
        workload.slots() < workload.queuePairs(),
        "a batch of %d leaves some of %d queue pairs idle. Raise batchSize."
            .formatted(workload.slots(), workload.queuePairs()));
  }

  private void checkRateLimit(double perSecond) {
    errors.addIf(
        settings.measure() == Measure.Batch,
        "batches follow one another as fast as they complete. Remove rateLimit.");
    errors.addIf(
        !settings.transport().reliable(),
        "rateLimit times each message until it is acknowledged, which %s never is. Use transport RC."
            .formatted(settings.transport()));
    errors.addIf(
        settings.measure() == Measure.Bandwidth
            && (settings.postList() > 1 || settings.signalEvery() > 1),
        "rateLimit posts and times each message by itself. Remove postList and signalEvery.");
    errors.addIf(
        settings.completion() == Completion.Event,
        "a thread that sleeps cannot post on time for rateLimit. Use completion Poll.");
    errors.addIf(
        perSecond < 1,
        "rateLimit %s is less than one message of %s a second. Raise it."
            .formatted(spec.rateLimit(), Sizes.format(workload.messageSizeBytes())));
  }

  private void checkIncast() {
    errors.addIf(
        settings.measure() != Measure.Bandwidth || settings.iterations() != null,
        "an incast adds up flows that run for the same time, so it needs measure Bandwidth and a"
            + " duration. Give this test another pattern.");
  }

  private void checkRail(Rail rail) {
    RailSpec given = rail.spec();
    errors.addIf(
        settings.connection() == Connection.RdmaCm
            && (given.gidIndex() != null
                || given.serviceLevel() != null
                || given.partitionKey() != null),
        "with connection RdmaCm the kernel chooses the GID, service level and partition. Remove them from %s, or use connection Direct."
            .formatted(rail.name()));
    errors.addIf(
        !settings.transport().connected()
            && given.mtu() != null
            && workload.messageSizeBytes() > given.mtu(),
        "a UD message is one packet, and %s has an MTU of %d. Use smaller sizes."
            .formatted(rail.name(), given.mtu()));
  }
}

package io.rdmabench.analysis.plan;

import static io.rdmabench.model.input.FieldErrors.timeBetween;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in a test's defaults, and expands it into one workload for each size and queue-pair count.
 */
final class TestResolver {

  private static final int DEFAULT_TX_DEPTH = 128;
  private static final int DEFAULT_BATCH_SIZE = 128;
  private static final int QUEUE_PAIRS_OF_ALL_REDUCE = 4;

  /** Above this size every message is signalled, as in perftest: a completion then costs little. */
  private static final long MAX_UNSIGNALLED_BYTES = 8 * Sizes.KIB;

  private final TestSpec test;
  private final FieldErrors errors;
  private final Operation operation;
  private final Measure measure;
  private final Transport transport;
  private final int threads;

  private final boolean allReduce;

  TestResolver(TestSpec test, PatternSpec pattern, FieldErrors errors) {
    allReduce = pattern.type() == PatternSpec.Type.AllReduce;
    this.test = test;
    this.errors = errors;
    // The immediate data tells the next node that a step has arrived, as in NCCL.
    operation =
        allReduce && test.operation() == null && test.transport() != Transport.TCP
            ? Operation.WriteWithImmediate
            : SpecTests.operationOf(test);
    measure = SpecTests.measureOf(test);
    transport = requireNonNullElse(test.transport(), Transport.RC);
    threads = requireNonNullElse(test.threads(), 1);
  }

  List<Workload> workloads(String name) {
    errors.addIf(
        test.messageSizes() != null && test.sweep() != null,
        "give messageSizes or sweep, not both.");
    errors.addIf(
        test.duration() != null && test.iterations() != null,
        "give duration or iterations, not both.");
    var inRange = timeBetween(Duration.ofMillis(10), TestSpec.MAX_DURATION);
    Duration duration =
        errors.parse("duration", test.duration(), inRange).orElse(Settings.DEFAULT_DURATION);
    Optional<Rate> rateLimit =
        errors.parse("rateLimit", test.rateLimit(), TestResolver::parseRateLimit);
    List<Long> sizes = sizes();
    var workloads = new ArrayList<Workload>();
    for (int queuePairs : queuePairCounts()) {
      for (long bytes : sizes) {
        Double perSecond = rateLimit.map(rate -> perSecond(rate, bytes)).orElse(null);
        Settings settings = settings(bytes, queuePairs, duration, perSecond);
        workloads.add(new Workload(name, bytes, queuePairs, settings));
      }
    }
    return workloads;
  }

  private Settings settings(
      long bytes, int queuePairs, Duration duration, @Nullable Double rateLimitPerSecond) {
    Integer batchSize =
        measure == Measure.Batch ? requireNonNullElse(test.batchSize(), DEFAULT_BATCH_SIZE) : null;
    int txDepth =
        batchSize != null
            ? Math.ceilDiv(batchSize, queuePairs)
            : requireNonNullElse(test.txDepth(), transport.isRdma() ? DEFAULT_TX_DEPTH : 1);
    int postList = batchSize != null ? txDepth : requireNonNullElse(test.postList(), 1);
    boolean streamsSmallMessages =
        measure == Measure.Bandwidth
            && !allReduce
            && rateLimitPerSecond == null
            && postList == 1
            && !Boolean.TRUE.equals(test.verifyEveryMessage())
            && bytes <= MAX_UNSIGNALLED_BYTES;
    int signalEvery =
        requireNonNullElse(
            test.signalEvery(), streamsSmallMessages ? Math.max(1, txDepth / 4) : postList);
    return new Settings(
        operation,
        measure,
        transport,
        test.connection(),
        test.iterations() == null ? Long.valueOf(duration.toMillis()) : null,
        test.iterations(),
        threads,
        txDepth,
        postList,
        signalEvery,
        test.inlineBytes(),
        test.outstandingReads(),
        batchSize,
        Boolean.TRUE.equals(test.bidirectional()),
        Boolean.TRUE.equals(test.sharedReceiveQueue()),
        requireNonNullElse(
            test.completion(), transport.isRdma() ? Completion.Poll : Completion.Event),
        rateLimitPerSecond,
        requireNonNullElse(test.verify(), true),
        Boolean.TRUE.equals(test.verifyEveryMessage()),
        allReduce,
        memory(),
        test.numaNode());
  }

  private MemorySpec memory() {
    MemorySpec given = requireNonNullElse(test.memory(), MemorySpec.HOST);
    MemorySpec.Type type = requireNonNullElse(given.type(), MemorySpec.Type.Host);
    return new MemorySpec(type, given.hugePages(), given.gpu(), given.registration());
  }

  private List<Integer> queuePairCounts() {
    List<Integer> counts =
        requireNonNullElse(
            test.queuePairs(), List.of(allReduce ? QUEUE_PAIRS_OF_ALL_REDUCE : threads));
    if (Set.copyOf(counts).size() < counts.size()) {
      errors.in("queuePairs").add(counts + " lists a count twice. List it once.");
    }
    return counts;
  }

  private List<Long> sizes() {
    if (test.sweep() != null) {
      return sweep(test.sweep());
    }
    List<IntOrString> listed = test.messageSizes();
    if (listed == null) {
      return List.of(defaultSize());
    }
    var sizes = new ArrayList<Long>();
    for (int i = 0; i < listed.size(); i++) {
      errors
          .parse("messageSizes[" + i + "]", listed.get(i), TestResolver::parseSize)
          .ifPresent(sizes::add);
    }
    errors
        .in("messageSizes")
        .addIf(Set.copyOf(sizes).size() < sizes.size(), "a size is listed twice. List it once.");
    return sizes;
  }

  private long defaultSize() {
    if (allReduce) {
      return Sizes.GIB;
    } else if (operation.isAtomic()) {
      return Long.BYTES;
    } else if (measure == Measure.Latency) {
      return 2;
    }
    return transport.connected() ? 64 * Sizes.KIB : Sizes.KIB;
  }

  private List<Long> sweep(TestSpec.Sweep sweep) {
    Optional<Long> from = errors.parse("sweep.from", sweep.from(), TestResolver::parseSize);
    Optional<Long> to = errors.parse("sweep.to", sweep.to(), TestResolver::parseSize);
    if (from.isEmpty() || to.isEmpty()) {
      return List.of();
    }
    errors
        .in("sweep")
        .addIf(
            from.get() > to.get(),
            "it runs from %s down to %s. Put the smaller size first."
                .formatted(Sizes.format(from.get()), Sizes.format(to.get())));
    return Stream.concat(
            Stream.iterate(from.get(), bytes -> bytes < to.get(), bytes -> bytes * 2), to.stream())
        .toList();
  }

  static long parseSize(String text) {
    long bytes = Sizes.parseBytes(text);
    if (bytes < 1 || bytes > TestSpec.MAX_MESSAGE_BYTES) {
      throw new IllegalArgumentException("%s is out of range. Use 1 to 1Gi.".formatted(text));
    }
    return bytes;
  }

  private static Rate parseRateLimit(String text) {
    if (text.matches("[0-9. ]+")) {
      throw new IllegalArgumentException(
          "\"%1$s\" needs a unit: %1$sGb/s, or %1$s/s for messages.".formatted(text));
    }
    Rate rate =
        text.matches("(?i).*(b|%).*") ? Rate.parseBandwidth(text) : Rate.parseMessageRate(text);
    if (rate instanceof Rate.PercentOfCeiling) {
      throw new IllegalArgumentException(
          "\"%s\" is not a load. Write it like 100Gb/s or 50k/s.".formatted(text));
    }
    return rate;
  }

  private static double perSecond(Rate rate, long messageBytes) {
    return rate instanceof Rate.Gbps ? rate.value() * 1e9 / 8 / messageBytes : rate.value();
  }
}

package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageWork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks one storage test, and fills in its defaults. */
final class StorageResolver {
  private static final List<StorageTestSpec.Profile> DEFAULT_PROFILES =
      List.of(
          new StorageTestSpec.Profile(null, StorageTestSpec.Access.Sequential, null, 8, null),
          new StorageTestSpec.Profile(null, StorageTestSpec.Access.Sequential, null, 1, null),
          new StorageTestSpec.Profile(null, StorageTestSpec.Access.Random, null, 32, null),
          new StorageTestSpec.Profile(null, StorageTestSpec.Access.Random, null, 1, null));
  private static final long SECTOR_BYTES = 512;

  private final StorageTestSpec spec;
  private final TargetSpec target;
  private final FieldErrors mistakes;

  private StorageResolver(StorageTestSpec spec, FieldErrors mistakes) {
    this.spec = spec;
    this.mistakes = mistakes;
    target = spec.targets().getFirst();
  }

  /** The names are those of the tests of verbs, which no storage test may share. */
  static List<StoragePlan> resolve(BenchmarkSpec spec, Stream<String> names, FieldErrors mistakes) {
    List<StorageTestSpec> asked = requireNonNullElse(spec.storageTests(), List.of());
    Set<String> taken = names.collect(Collectors.toCollection(HashSet::new));
    var plans = new ArrayList<StoragePlan>();
    for (int i = 0; i < asked.size(); i++) {
      FieldErrors here = mistakes.in("storageTests", i);
      if (asked.get(i).targets().size() != 1) {
        here.add("give one target: claim, storageClass, nfs, smb, nvme, iser or directory.");
        continue;
      }
      StoragePlan plan = new StorageResolver(asked.get(i), here).resolve();
      here.addIf(
          !taken.add(plan.name()),
          "two tests are called %s. Give each a name of its own.".formatted(plan.name()));
      checkNodes(plan, requireNonNullElse(spec.nodes(), NodesSpec.EMPTY), here);
      plans.add(plan);
    }
    return List.copyOf(plans);
  }

  private static void checkNodes(StoragePlan plan, NodesSpec nodes, FieldErrors mistakes) {
    List<String> names = nodes.names();
    plan.namedNodes()
        .forEach(
            node ->
                mistakes.addIf(
                    names != null && !names.contains(node),
                    "it names the node %s, which is not in nodes.names. Add it there."
                        .formatted(node)));
    mistakes
        .in("clients")
        .addIf(
            plan.namedNodes().distinct().count() < plan.namedNodes().count(),
            "a node is named twice, or is the serverNode too. Name each once.");
  }

  private StoragePlan resolve() {
    String name = requireNonNullElse(spec.name(), target.kind().field().replace("Class", "-class"));
    long sizeBytes =
        mistakes.in("size").parse(spec.size(), StorageResolver::parseSize).orElse(Sizes.GIB);
    var compare = requireNonNullElse(spec.compare(), new StorageTestSpec.Compare(null, null));
    boolean comparesTcp = Boolean.TRUE.equals(compare.tcp());
    mistakes
        .in("compare.tcp")
        .addIf(
            comparesTcp && !(target instanceof TargetSpec.Remote),
            "someone else mounts a %s, so its transport cannot be chosen. Remove it, or name the export or share itself."
                .formatted(target.kind().field()));
    List<FioProfile> profiles = profiles(sizeBytes);
    var work =
        new StorageWork(
            name,
            target,
            profiles,
            sizeBytes,
            mistakes
                .in("duration")
                .parseTime(spec.duration(), Duration.ofSeconds(1), TestSpec.MAX_DURATION)
                .orElse(Duration.ofSeconds(5)),
            mistakes
                .in("stallTimeout")
                .parseTime(
                    spec.stallTimeout(), Duration.ofSeconds(2), StorageTestSpec.MAX_STALL_TIMEOUT)
                .orElse(Duration.ofMinutes(1)),
            compare.serverDirectory());
    List<StorageTestSpec.Expectation> expectations = requireNonNullElse(spec.expect(), List.of());
    return new StoragePlan(
        work,
        requireNonNullElse(spec.clients(), List.of()),
        spec.serverNode(),
        spec.concurrency() == StorageTestSpec.Concurrency.AllAtOnce,
        comparesTcp,
        profiles.stream()
            .map(FioProfile::operation)
            .distinct()
            .flatMap(
                operation ->
                    new TestResolver(verbsTest(operation), name, mistakes).workloads().stream())
            .toList(),
        IntStream.range(0, expectations.size())
            .boxed()
            .flatMap(i -> marks(expectations.get(i), profiles, mistakes.in("expect", i)).stream())
            .toList());
  }

  /** As in the default tests, so that the figures compare. */
  private static TestSpec verbsTest(StorageTestSpec.Operation operation) {
    return Json.MAPPER.convertValue(
        Map.of("operation", operation, "messageSizes", List.of("1Mi"), "queuePairs", List.of(4)),
        TestSpec.class);
  }

  /** All reads come first, so that none meets a server that is still busy with earlier writes. */
  private List<FioProfile> profiles(long sizeBytes) {
    boolean readOnly = target instanceof TargetSpec.Block block && block.overwrite() == null;
    List<StorageTestSpec.Operation> operations =
        requireNonNullElse(
            spec.operations(),
            readOnly
                ? List.of(StorageTestSpec.Operation.Read)
                : List.of(StorageTestSpec.Operation.values()));
    mistakes
        .in("operations")
        .addIf(
            readOnly && operations.contains(StorageTestSpec.Operation.Write),
            "Write destroys what a block device holds. Remove it, or name the device in %s.overwrite.wwid."
                .formatted(target.kind().field()));
    List<StorageTestSpec.Profile> asked = requireNonNullElse(spec.profiles(), DEFAULT_PROFILES);
    List<FioProfile> profiles =
        operations.stream()
            .distinct()
            .sorted()
            .flatMap(
                operation ->
                    IntStream.range(0, asked.size())
                        .mapToObj(
                            i ->
                                profile(
                                    asked.get(i),
                                    operation,
                                    sizeBytes,
                                    mistakes.in("profiles", i))))
            .toList();
    mistakes
        .in("profiles")
        .addIf(
            profiles.stream().map(FioProfile::label).distinct().count() < profiles.size(),
            "two have the same name. Give each a name of its own.");
    return profiles;
  }

  private static FioProfile profile(
      StorageTestSpec.Profile asked,
      StorageTestSpec.Operation operation,
      long sizeBytes,
      FieldErrors mistakes) {
    StorageTestSpec.Access access =
        requireNonNullElse(asked.access(), StorageTestSpec.Access.Sequential);
    boolean random = access == StorageTestSpec.Access.Random;
    long blockBytes =
        mistakes
            .in("blockSize")
            .parse(asked.blockSize(), StorageResolver::parseBlockSize)
            .orElse(random ? 4 * Sizes.KIB : Sizes.MIB);
    int depth = requireNonNullElse(asked.depth(), 1);
    int jobs = requireNonNullElse(asked.jobs(), 1);
    String name =
        "%s-%s-q%d%s"
            .formatted(
                random ? "rand" : "seq",
                Sizes.format(blockBytes).replaceAll("[ iB]", "").toLowerCase(Locale.ROOT),
                depth,
                jobs == 1 ? "" : "-j" + jobs);
    var profile =
        new FioProfile(
            requireNonNullElse(asked.name(), name), operation, access, blockBytes, depth, jobs);
    mistakes.addIf(
        blockBytes * jobs > sizeBytes,
        "%s of %s need a size of %s or more, and it is %s. Raise size."
            .formatted(
                Figures.count(jobs, "job"),
                Sizes.format(blockBytes),
                Sizes.format(blockBytes * jobs),
                Sizes.format(sizeBytes)));
    mistakes.addIf(
        profile.bytesInFlight() > 4 * Sizes.GIB,
        "it keeps %s in flight, and the limit is 4 GiB. Lower blockSize, depth or jobs."
            .formatted(Sizes.format(profile.bytesInFlight())));
    return profile;
  }

  private static List<StoragePlan.ProfileThreshold> marks(
      StorageTestSpec.Expectation asked, List<FioProfile> profiles, FieldErrors mistakes) {
    int before = mistakes.count();
    var marks = new ArrayList<StoragePlan.ProfileThreshold>();
    BiConsumer<SpecThreshold.Kind, Double> add =
        (kind, value) ->
            marks.add(
                new StoragePlan.ProfileThreshold(kind, value, asked.profile(), asked.operation()));
    ExpectationResolver.readBandwidth(asked.minBandwidth(), mistakes, add);
    mistakes
        .in("minIops")
        .parse(asked.minIops(), Rate::parseMessageRate)
        .ifPresent(rate -> add.accept(SpecThreshold.Kind.MIN_MESSAGES_PER_SECOND, rate.value()));
    ExpectationResolver.readLatency(
        SpecThreshold.Kind.MAX_MEAN_MICROS, asked.maxMeanLatency(), mistakes, add);
    ExpectationResolver.readLatency(
        SpecThreshold.Kind.MAX_P50_MICROS, asked.maxP50Latency(), mistakes, add);
    ExpectationResolver.readLatency(
        SpecThreshold.Kind.MAX_P99_MICROS, asked.maxP99Latency(), mistakes, add);
    mistakes.addIf(
        marks.isEmpty() && mistakes.count() == before,
        "it has no limit. Add minBandwidth, minIops, maxMeanLatency, maxP50Latency or"
            + " maxP99Latency.");
    mistakes.addIf(
        marks.stream().anyMatch(mark -> profiles.stream().noneMatch(mark::covers)),
        "it matches nothing: the test runs %s. Correct its profile or operation."
            .formatted(Words.list(profiles.stream().map(FioProfile::label).toList(), 16)));
    return marks;
  }

  private static long parseSize(String text) {
    long bytes = Sizes.parseBytes(text);
    if (bytes < Sizes.MIB || bytes > StorageTestSpec.MAX_SIZE_BYTES || bytes % Sizes.MIB != 0) {
      throw new IllegalArgumentException(
          text + " cannot be used. Give a whole number of MiB, from 1Mi to 1024Gi.");
    }
    return bytes;
  }

  private static long parseBlockSize(String text) {
    long bytes = Sizes.parseBytes(text);
    if (bytes < SECTOR_BYTES
        || bytes > StorageTestSpec.MAX_BLOCK_BYTES
        || bytes % SECTOR_BYTES != 0) {
      throw new IllegalArgumentException(
          text + " cannot be used for direct I/O. Give a multiple of 512 bytes, up to 64Mi.");
    }
    return bytes;
  }
}

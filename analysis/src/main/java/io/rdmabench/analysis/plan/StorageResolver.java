package io.rdmabench.analysis.plan;

import static io.rdmabench.model.input.FieldErrors.timeBetween;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.StorageTestSpec.Access;
import io.rdmabench.crds.spec.StorageTestSpec.Operation;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Validates one storage test, and fills in its defaults. */
final class StorageResolver {
  private static final List<StorageTestSpec.Profile> DEFAULT_PROFILES =
      List.of(
          new StorageTestSpec.Profile(null, Access.Sequential, null, 8, null),
          new StorageTestSpec.Profile(null, Access.Sequential, null, 1, null),
          new StorageTestSpec.Profile(null, Access.Random, null, 32, null),
          new StorageTestSpec.Profile(null, Access.Random, null, 1, null));
  private static final Duration DEFAULT_DURATION = Duration.ofSeconds(5);
  private static final Duration DEFAULT_STALL_TIMEOUT = Duration.ofMinutes(1);
  private static final long SECTOR_BYTES = 512;

  private final StorageTestSpec spec;
  private final TargetSpec target;
  private final FieldErrors errors;

  private StorageResolver(StorageTestSpec spec, FieldErrors errors) {
    this.spec = spec;
    this.errors = errors;
    target = spec.targets().getFirst();
  }

  /** Resolves all storage tests, and adds their names to those that other tests have taken. */
  static List<StoragePlan> resolve(BenchmarkSpec spec, Set<String> names, FieldErrors errors) {
    List<StorageTestSpec> asked = requireNonNullElse(spec.storageTests(), List.of());
    var plans = new ArrayList<StoragePlan>();
    for (int i = 0; i < asked.size(); i++) {
      FieldErrors here = errors.in("storageTests", i);
      if (asked.get(i).targets().size() != 1) {
        here.add("give one target: claim, storageClass, nfs, smb, nvme, iser or directory.");
        continue;
      }
      StoragePlan plan = new StorageResolver(asked.get(i), here).resolve();
      here.claimName(plan.name(), names, "tests");
      checkNodes(plan, requireNonNullElse(spec.nodes(), NodesSpec.EMPTY), here);
      plans.add(plan);
    }
    return List.copyOf(plans);
  }

  private static void checkNodes(StoragePlan plan, NodesSpec nodes, FieldErrors errors) {
    List<String> names = nodes.names();
    for (String node : plan.namedNodes().toList()) {
      errors.addIf(
          names != null && !names.contains(node),
          "it names the node %s, which is not in nodes.names. Add it there.".formatted(node));
    }
    if (plan.namedNodes().distinct().count() < plan.namedNodes().count()) {
      errors.in("clients").add("a node is named twice, or is the serverNode too. Name each once.");
    }
  }

  private StoragePlan resolve() {
    String name = requireNonNullElse(spec.name(), target.kind().field().replace("Class", "-class"));
    long sizeBytes =
        errors.parse("size", spec.size(), StorageResolver::parseSize).orElse(Sizes.GIB);
    var compare = requireNonNullElse(spec.compare(), new StorageTestSpec.Compare(null, null));
    boolean comparesTcp = Boolean.TRUE.equals(compare.tcp());
    errors
        .in("compare.tcp")
        .addIf(
            comparesTcp && !(target instanceof TargetSpec.Remote),
            "someone else mounts a %s, so its transport cannot be chosen. Remove it, or name the export or share itself."
                .formatted(target.kind().field()));
    List<FioProfile> profiles = profiles(sizeBytes);
    var durations = timeBetween(Duration.ofSeconds(1), TestSpec.MAX_DURATION);
    var stallTimeouts = timeBetween(Duration.ofSeconds(2), StorageTestSpec.MAX_STALL_TIMEOUT);
    Duration duration =
        errors.parse("duration", spec.duration(), durations).orElse(DEFAULT_DURATION);
    Duration stallTimeout =
        errors
            .parse("stallTimeout", spec.stallTimeout(), stallTimeouts)
            .orElse(DEFAULT_STALL_TIMEOUT);
    return new StoragePlan(
        new StorageWork(
            name, target, profiles, sizeBytes, duration, stallTimeout, compare.serverDirectory()),
        requireNonNullElse(spec.clients(), List.of()),
        spec.serverNode(),
        spec.concurrency() == StorageTestSpec.Concurrency.AllAtOnce,
        comparesTcp,
        profiles.stream()
            .map(FioProfile::operation)
            .distinct()
            .map(operation -> verbsWorkload(name, operation))
            .toList(),
        thresholds(profiles));
  }

  /** Plain RDMA with the settings of the default tests, so that the figures are comparable. */
  private Workload verbsWorkload(String name, Operation operation) {
    var fields =
        Map.of("operation", operation, "messageSizes", List.of("1Mi"), "queuePairs", List.of(4));
    TestSpec test = Json.MAPPER.convertValue(fields, TestSpec.class);
    return new TestResolver(test, PatternSpec.RING, errors).workloads(name).getFirst();
  }

  /**
   * Expands the profiles by operation. Reads come first, so that none finds the server still busy
   * with earlier writes.
   */
  private List<FioProfile> profiles(long sizeBytes) {
    boolean readOnly = target instanceof TargetSpec.Block block && block.overwrite() == null;
    List<Operation> operations =
        requireNonNullElse(
            spec.operations(), readOnly ? List.of(Operation.Read) : List.of(Operation.values()));
    errors
        .in("operations")
        .addIf(
            readOnly && operations.contains(Operation.Write),
            "Write destroys what a block device holds. Remove it, or name the device in %s.overwrite.wwid."
                .formatted(target.kind().field()));
    List<StorageTestSpec.Profile> asked = requireNonNullElse(spec.profiles(), DEFAULT_PROFILES);
    var profiles = new ArrayList<FioProfile>();
    for (Operation operation : new TreeSet<>(operations)) {
      for (int i = 0; i < asked.size(); i++) {
        profiles.add(profile(asked.get(i), operation, sizeBytes, errors.in("profiles", i)));
      }
    }
    if (profiles.stream().map(FioProfile::label).distinct().count() < profiles.size()) {
      errors.in("profiles").add("two have the same name. Give each a name of its own.");
    }
    return List.copyOf(profiles);
  }

  private static FioProfile profile(
      StorageTestSpec.Profile asked, Operation operation, long sizeBytes, FieldErrors errors) {
    Access access = requireNonNullElse(asked.access(), Access.Sequential);
    boolean random = access == Access.Random;
    long blockBytes =
        errors
            .parse("blockSize", asked.blockSize(), StorageResolver::parseBlockSize)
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
    errors.addIf(
        blockBytes * jobs > sizeBytes,
        "%s of %s need a size of %s or more, and it is %s. Raise size."
            .formatted(
                Figures.count(jobs, "job"),
                Sizes.format(blockBytes),
                Sizes.format(blockBytes * jobs),
                Sizes.format(sizeBytes)));
    errors.addIf(
        profile.bytesInFlight() > 4 * Sizes.GIB,
        "it keeps %s in flight, and the limit is 4 GiB. Lower blockSize, depth or jobs."
            .formatted(Sizes.format(profile.bytesInFlight())));
    return profile;
  }

  private Map<FioProfile, List<SpecThreshold>> thresholds(List<FioProfile> profiles) {
    List<StorageTestSpec.Expectation> expectations = requireNonNullElse(spec.expect(), List.of());
    Map<FioProfile, List<SpecThreshold>> byProfile = new HashMap<>();
    for (int i = 0; i < expectations.size(); i++) {
      StorageTestSpec.Expectation asked = expectations.get(i);
      FieldErrors here = errors.in("expect", i);
      List<SpecThreshold> thresholds = thresholds(asked, here);
      List<FioProfile> covered =
          profiles.stream()
              .filter(each -> asked.profile() == null || each.name().equals(asked.profile()))
              .filter(each -> asked.operation() == null || each.operation() == asked.operation())
              .toList();
      here.addIf(
          covered.isEmpty() && !thresholds.isEmpty(),
          "it matches nothing: the test runs %s. Correct its profile or operation."
              .formatted(Words.list(profiles.stream().map(FioProfile::label).toList(), 16)));
      covered.forEach(
          each -> byProfile.computeIfAbsent(each, _ -> new ArrayList<>()).addAll(thresholds));
    }
    return byProfile;
  }

  private static List<SpecThreshold> thresholds(
      StorageTestSpec.Expectation given, FieldErrors errors) {
    var limits =
        new ExpectationSpec(
            null,
            null,
            given.minBandwidth(),
            given.minIops(),
            given.maxMeanLatency(),
            given.maxP50Latency(),
            given.maxP99Latency(),
            null,
            null,
            null);
    return ExpectationResolver.parse(limits, "minIops", errors);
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

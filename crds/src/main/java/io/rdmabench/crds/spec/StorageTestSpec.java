package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.QuantityDeserializer;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One storage target, measured with fio in each of its profiles. */
@ValidationRule(
    value =
        "[has(self.claim), has(self.storageClass), has(self.nfs), has(self.smb), has(self.nvme),"
            + " has(self.iser), has(self.directory)].filter(given, given).size() == 1",
    message = "give one target: claim, storageClass, nfs, smb, nvme or iser")
public record StorageTestSpec(
    @JsonPropertyDescription(
            "Names the test in results: lower-case letters, digits and hyphens. Default: the kind"
                + " of its target, such as nfs.")
        @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String name,
    @JsonPropertyDescription("A PersistentVolumeClaim in the chart's namespace.")
        TargetSpec.@Nullable Claim claim,
    @JsonPropertyDescription(
            "A storage class with the label rdmabench.io/storage-test=true. Each node gets a new"
                + " volume of it, which is deleted with its runner.")
        TargetSpec.@Nullable StorageClass storageClass,
    @JsonPropertyDescription("An NFS export, which is mounted over RDMA.")
        TargetSpec.@Nullable Nfs nfs,
    @JsonPropertyDescription("An SMB share, which is mounted with SMB Direct.")
        TargetSpec.@Nullable Smb smb,
    @JsonPropertyDescription(
            "A namespace of an NVMe-oF subsystem, connected over RDMA. It is only read, unless"
                + " overwrite names it.")
        TargetSpec.@Nullable Nvme nvme,
    @JsonPropertyDescription(
            "A logical unit of an iSCSI target, connected over iSER. It is only read, unless"
                + " overwrite names it.")
        TargetSpec.@Nullable Iser iser,
    @JsonPropertyDescription(
            "A directory of this host. For rdmabench run alone; a cluster refuses it.")
        TargetSpec.@Nullable Directory directory,
    @JsonPropertyDescription(
            "The nodes that run fio. Default: all the nodes of the run but the server.")
        @Size(min = 1, max = 4096) @Nullable List<String> clients,
    @JsonPropertyDescription(
            "The node that serves the target. Verbs are measured against it, to tell the fabric"
                + " from the storage. Default: the node of the run that has the server's name or"
                + " address, if any.")
        @Size(min = 1, max = 253) @Nullable String serverNode,
    @JsonPropertyDescription(
            "OneAtATime shows what each client can get. AllAtOnce shows what the storage can give."
                + " Default: OneAtATime.")
        @Nullable Concurrency concurrency,
    @JsonPropertyDescription(
            "What to measure. Default: seq-1m-q8, seq-1m-q1, rand-4k-q32 and rand-4k-q1, which are"
                + " 1 MiB sequential at depth 8 and 1, and 4 KiB random at depth 32 and 1.")
        @Size(min = 1, max = MAX_PROFILES) @Nullable List<Profile> profiles,
    @JsonPropertyDescription(
            "Read, Write or both, for each profile. Default: both; on a block target without"
                + " overwrite, Read.")
        @Size(min = 1, max = 2) @Nullable List<Operation> operations,
    @JsonPropertyDescription(
            "The size of each client's file, or of the part of a block device that is used, from"
                + " 1Mi to 1024Gi. The jobs share it out. Default: 1Gi.")
        @JsonDeserialize(using = QuantityDeserializer.class)
        @Nullable IntOrString size,
    @JsonPropertyDescription(
            "How long to time each profile and operation, from 1s to 1h. Default: 5s.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString duration,
    @JsonPropertyDescription(
            "How long a mount, a connection or any I/O may hang before it is given up, from 2s to"
                + " 10m. Default: 1m.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString stallTimeout,
    @JsonPropertyDescription("More layers to measure, for comparison with RDMA. Default: none.")
        @Nullable Compare compare,
    @JsonPropertyDescription(
            "Thresholds that each client must meet. An entry that matches no measurement is"
                + " refused.")
        @Size(max = 32) @Nullable List<Expectation> expect) {
  public static final int MAX_TESTS = 12;
  public static final int MAX_PROFILES = 8;
  public static final int MAX_DEPTH = 1024;
  public static final int MAX_JOBS = 64;
  public static final long MAX_BLOCK_BYTES = 64 * Sizes.MIB;
  public static final long MAX_SIZE_BYTES = 1024 * Sizes.GIB;
  public static final Duration MAX_STALL_TIMEOUT = Duration.ofMinutes(10);

  /** Whether the clients run one after another, or together. */
  public enum Concurrency {
    OneAtATime,
    AllAtOnce
  }

  /** The direction of the I/O. */
  public enum Operation {
    Read,
    Write
  }

  /** The order of the blocks. */
  public enum Access {
    Sequential,
    Random
  }

  /** The settings of a fio job. All I/O is direct, and bypasses the client's page cache. */
  public record Profile(
      @JsonPropertyDescription(
              "Names the profile in results and expectations. Default: from its settings, such as"
                  + " seq-1m-q8 or rand-4k-q32-j4.")
          @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String name,
      @JsonPropertyDescription("Sequential or Random. Default: Sequential.")
          @Nullable Access access,
      @JsonPropertyDescription(
              "The size of one read or write: a multiple of 512 bytes, up to 64Mi. Default: 1Mi;"
                  + " for Random, 4Ki.")
          @JsonDeserialize(using = QuantityDeserializer.class)
          @Nullable IntOrString blockSize,
      @JsonPropertyDescription(
              "Reads or writes that each job keeps in flight (fio's iodepth). Default: 1.")
          @Min(1) @Max(MAX_DEPTH) @Nullable Integer depth,
      @JsonPropertyDescription(
              "Threads, each on its own part of the file (fio's numjobs). Default: 1.")
          @Min(1) @Max(MAX_JOBS) @Nullable Integer jobs) {}

  /** The layers that are measured on request. */
  public record Compare(
      @JsonPropertyDescription(
              "Measures the same target over TCP too. For nfs, smb, nvme and iser. Default: false.")
          @Nullable Boolean tcp,
      @JsonPropertyDescription(
              "A directory on the server's own disk, which the server measures. For rdmabench run"
                  + " alone.")
          @Pattern(TargetSpec.PATH) @Size(max = 1024) @Nullable String serverDirectory) {}

  /** A set of thresholds. Every measurement over RDMA that it covers must meet all of them. */
  public record Expectation(
      @JsonPropertyDescription("Covers only the profile of this name. Default: every profile.")
          @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String profile,
      @JsonPropertyDescription("Covers only Read or only Write. Default: both.")
          @Nullable Operation operation,
      @JsonPropertyDescription(
              "The lowest bandwidth: 20Gb/s, 2.5GB/s, or 80% of the ceiling of the ports that"
                  + " carried it.")
          @ValidationRule(value = CelRules.HAS_BANDWIDTH_UNIT, message = CelRules.BANDWIDTH_UNITS)
          @Nullable IntOrString minBandwidth,
      @JsonPropertyDescription("The fewest reads or writes a second, such as 50000 or 200k.")
          @JsonDeserialize(using = QuantityDeserializer.class)
          @Nullable IntOrString minIops,
      @JsonPropertyDescription("The highest mean latency, such as 200us.")
          @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
          @Nullable IntOrString maxMeanLatency,
      @JsonPropertyDescription("The highest median latency, such as 200us.")
          @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
          @Nullable IntOrString maxP50Latency,
      @JsonPropertyDescription("The highest 99th percentile of latency, such as 2ms.")
          @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
          @Nullable IntOrString maxP99Latency) {}

  /** The targets that are set. A valid spec has exactly one. */
  public List<TargetSpec> targets() {
    return Stream.<@Nullable TargetSpec>of(claim, storageClass, nfs, smb, nvme, iser, directory)
        .flatMap(Stream::ofNullable)
        .toList();
  }
}

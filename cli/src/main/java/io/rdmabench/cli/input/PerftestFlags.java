package io.rdmabench.cli.input;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.MemorySpec.Registration;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgGroupSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/**
 * A picocli mixin that builds the spec of one test from perftest's flags. Each flag sets the field
 * of the same meaning, and its help gives the default in parentheses.
 */
@Command
public final class PerftestFlags {
  private static final String NEAREST_GPU = "nearest";
  private static final String GPU_INDEX = "[0-9]{1,9}";

  /** Pairs needs a list of them, which only a file can give. */
  private static final Map<String, PatternSpec.Type> PATTERNS =
      new TreeMap<>(
          Map.of(
              "ring", PatternSpec.Type.Ring,
              "all-pairs", PatternSpec.Type.AllPairs,
              "incast", PatternSpec.Type.Incast,
              "all-to-all", PatternSpec.Type.AllToAll,
              "all-reduce", PatternSpec.Type.AllReduce));

  private final ObjectNode test = Json.MAPPER.createObjectNode();
  private final ObjectNode rail = Json.MAPPER.createObjectNode();

  /** Each flag that is being declared, and what to do with its value. */
  private final Map<OptionSpec.Builder, Consumer<Object>> declared = new LinkedHashMap<>();

  /** The same flags once they are built. Picocli stores the parsed value in each. */
  private final Map<OptionSpec, Consumer<Object>> flags = new LinkedHashMap<>();

  /** Picocli calls this when it builds the command. */
  @Spec
  void addTo(CommandSpec command) {
    addGroup(
        command,
        "Settings of a TEST, as in perftest. Each names the field that does the same in a file",
        this::declareTestFlags);
    addGroup(command, "Its memory", this::declareMemoryFlags);
    addGroup(command, "Its port and path", this::declareRailFlags);
    addGroup(command, "Its load on the fabric", this::declareLoadFlags);
    addGroup(command, "Its pass marks", this::declarePassMarks);
  }

  private void addGroup(CommandSpec command, String heading, Runnable declare) {
    declared.clear();
    declare.run();
    ArgGroupSpec.Builder group =
        ArgGroupSpec.builder().heading("%n" + heading + ":%n").validate(false);
    declared.forEach(
        (builder, action) -> {
          OptionSpec flag = builder.build();
          flags.put(flag, action);
          group.addArg(flag);
        });
    command.addArgGroup(group.build());
  }

  private void declareTestFlags() {
    field(test, "messageSizes", String[].class, "SIZE", "-s", "--size")
        .splitRegex(",")
        .description("Message sizes, such as 64K or 4K,1M.");
    toggle(_ -> set(test, "sweep", Map.of("from", 2, "to", "8Mi")), "-a", "--all")
        .description("Every size from 2 B to 8 MiB, doubling.");
    field(test, "queuePairs", Integer[].class, "COUNT", "-q", "--qp")
        .splitRegex(",")
        .description("Counts of queue pairs, such as 1,8.");
    field(test, "duration", String.class, "TIME", "-D", "--duration")
        .converters(PerftestFlags::withTimeUnit)
        .description("How long to time each size (2s); a bare number is seconds.");
    field(test, "iterations", Integer.class, "COUNT", "-n", "--iters")
        .description("Messages to time on each queue pair, in place of a duration.");
    field(test, "transport", Transport.class, "TRANSPORT", "-c", "--connection")
        .description("RC, UC, UD or TCP (RC).");
    field(test, "txDepth", Integer.class, "COUNT", "-t", "--tx-depth")
        .description("The most messages outstanding on a queue pair (txDepth, 128).");
    field(test, "postList", Integer.class, "COUNT", "-l", "--post_list", "--post-list")
        .description("Messages posted in one call (postList, 1).");
    field(test, "signalEvery", Integer.class, "COUNT", "-Q", "--cq-mod")
        .description("One completion for this many messages (signalEvery).");
    field(test, "inlineBytes", Integer.class, "BYTES", "-I", "--inline_size", "--inline-size")
        .description("Sends messages up to this size inline (inlineBytes).");
    field(test, "outstandingReads", Integer.class, "COUNT", "--outs")
        .description("Reads or atomics on the wire at once (outstandingReads); also -o COUNT.");
    toggle(on -> set(test, "bidirectional", on), "-b", "--bidirectional")
        .description("Both ends post at once.");
    toggle(on -> set(test, "completion", on ? Completion.Event : Completion.Poll), "-e", "--events")
        .description("Sleeps for completions, in place of polling.");
    toggle(this::useRdmaCm, "-R", "--rdma_cm", "--rdma-cm")
        .description("Connects through librdmacm.");
    toggle(on -> set(test, "sharedReceiveQueue", on), "--use-srq")
        .description("Receives through a shared queue.");
    field(test, "threads", Integer.class, "COUNT", "--threads")
        .description("Threads that share out the queue pairs (1).");
    field(test, "batchSize", Integer.class, "COUNT", "--batch-size")
        .description("Transfers in a batch (batchSize, 128).");
    field(test, "rateLimit", String.class, "RATE", "--rate_limit", "--rate-limit")
        .description("Offers a fixed load, such as 100Gb/s or 50k/s.");
    toggle(this::noVerify, "--no-verify").description("Leaves the payload unchecked.");
  }

  private void declareLoadFlags() {
    flag(String.class, this::usePattern, "--pattern")
        .paramLabel("PATTERN")
        .completionCandidates(PATTERNS.keySet())
        .description("Who sends to whom: ${COMPLETION-CANDIDATES} (ring).");
    field(test, "pattern.groupSize", Integer.class, "COUNT", "--group-size")
        .description("The most hosts in one all-to-all (16) or all-reduce (all).");
    field(test, "burnIn", String.class, "TIME", "--burn-in")
        .converters(PerftestFlags::withTimeUnit)
        .description("Repeats the test for this long, up to 24h, and keeps a timeline.");
    toggle(on -> set(test, "verifyEveryMessage", on), "--verify-every-message")
        .description("Checks each message as it arrives, and not only the last.");
  }

  private void declarePassMarks() {
    field(test, "expect.minBandwidth", String.class, "RATE", "--min-bandwidth")
        .description("Fails below this, such as 360Gb/s or 90%%.");
    field(test, "expect.minMessageRate", String.class, "RATE", "--min-message-rate")
        .description("Fails below this many messages, such as 2.5M/s.");
    field(test, "expect.maxP50Latency", String.class, "TIME", "--max-latency")
        .description("Fails above this median, such as 2.5us.");
    field(test, "expect.maxTailRatio", Double.class, "RATIO", "--max-tail-ratio")
        .description("Fails if the load raises the 99th percentile more than this many times.");
    field(test, "expect.maxErrors", Integer.class, "COUNT", "--max-errors")
        .description("Fails a port that counts more errors and link flaps than this.");
    field(test, "expect.maxLoss", String.class, "SHARE", "--max-loss")
        .description("Fails a port that loses more of its packets than this, such as 0.001%%.");
  }

  private void declareMemoryFlags() {
    field(test, "numaNode", Integer.class, "NODE", "--numa-node")
        .description("The NUMA node for threads and buffers (the card's).");
    toggle(on -> set(test, "memory.hugePages", on), "--use_hugepages", "--huge-pages")
        .description("Puts the buffers on 2 MiB pages.");
    gpu(MemorySpec.Type.Cuda, "--use_cuda", "--use-cuda")
        .description(
            "Puts the buffers on that NVIDIA GPU, or else on the one nearest to the card.");
    gpu(MemorySpec.Type.Rocm, "--use_rocm", "--use-rocm").description("The same for an AMD GPU.");
    flag(String.class, this::useCudaAt, "--use_cuda_bus_id")
        .paramLabel("ADDRESS")
        .description("Puts the buffers on the NVIDIA GPU at this PCI address.");
    toggle(this::useDmaBuf, "--use_cuda_dmabuf", "--use_rocm_dmabuf")
        .description("Registers GPU memory as a dma-buf.");
    toggle(on -> useDmaBuf(!on), "--peer-memory")
        .description("Registers GPU memory through a peer-memory module.");
  }

  private void declareRailFlags() {
    field(rail, "match.device", String.class, "DEVICE", "-d", "--ib-dev", "--device")
        .description("The device, on both hosts (an active one).");
    field(rail, "match.port", Integer.class, "PORT", "-i", "--ib-port")
        .description("The device's port (an active one).");
    field(rail, "match.subnet", String.class, "SUBNET", "--subnet")
        .description("The port with an address here, for hosts whose device names differ.");
    field(rail, "mtu", Integer.class, "BYTES", "-m", "--mtu")
        .description("The RDMA MTU (the smaller of the two ends').");
    field(rail, "gidIndex", Integer.class, "SLOT", "-x", "--gid-index")
        .description("The GID's index, on both hosts (chosen automatically).");
    field(rail, "serviceLevel", Integer.class, "LEVEL", "-S", "--sl")
        .description("The InfiniBand service level (0).");
    field(rail, "dscp", Integer.class, "DSCP", "--dscp")
        .description("The DSCP of RoCE packets: a quarter of perftest's --tclass (0).");
    field(rail, "partitionKey", Integer.class, "KEY", "--pkey")
        .description("The partition key, such as 0x8001.");
  }

  /** Declares a flag whose value goes into one field of the test or its rail. */
  private OptionSpec.Builder field(
      ObjectNode owner, String field, Class<?> type, String label, String... names) {
    return flag(type, value -> set(owner, field, value), names).paramLabel(label);
  }

  private OptionSpec.Builder toggle(Consumer<Boolean> action, String... names) {
    return flag(Boolean.class, action, names);
  }

  /** Declares a flag whose value, a GPU's index, is optional. */
  private OptionSpec.Builder gpu(MemorySpec.Type type, String... names) {
    return flag(String.class, index -> useGpu(type, index), names)
        .paramLabel("INDEX")
        .arity("0..1")
        .fallbackValue(NEAREST_GPU);
  }

  private <T> OptionSpec.Builder flag(Class<T> type, Consumer<T> action, String... names) {
    OptionSpec.Builder flag = OptionSpec.builder(names).type(type);
    declared.put(flag, value -> action.accept(type.cast(value)));
    return flag;
  }

  public boolean isEmpty() {
    return flags.keySet().stream().allMatch(flag -> flag.getValue() == null);
  }

  /** Whether the last spec has its pattern from a flag. */
  public boolean choosesPattern() {
    return test.path("pattern").has("type");
  }

  public void noVerify(boolean off) {
    set(test, "verify", !off);
  }

  /** Returns the spec of a TEST such as {@code write-bw}, on one rail. */
  public BenchmarkSpec spec(String typed, boolean loopback) {
    for (var flag : flags.entrySet()) {
      Object value = flag.getKey().getValue();
      if (value != null) {
        flag.getValue().accept(value);
      }
    }
    return ResourceFile.spec(
        Map.of("rails", List.of(rail), "tests", NamedTests.of(typed, test, loopback)));
  }

  /**
   * Shortens a path such as spec.tests[0].messageSizes[1] to the field that a flag's help names.
   */
  public static String shortPath(String path) {
    return path.replaceAll("^spec\\.\\w+\\[\\d+](\\.expect\\[0])?\\.?|\\[\\d+]", "");
  }

  private static String withTimeUnit(String time) {
    return time.matches("[0-9.]+") ? time + "s" : time;
  }

  /** Takes a file's spelling too, such as AllToAll. */
  private void usePattern(String name) {
    String bare = name.replaceAll("[-_]", "");
    PatternSpec.Type type =
        PATTERNS.values().stream()
            .filter(each -> each.name().equalsIgnoreCase(bare))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "--pattern",
                        "\"%s\" is not a pattern here. Use one of: %s."
                            .formatted(name, String.join(", ", PATTERNS.keySet()))));
    set(test, "pattern.type", type);
  }

  private void useRdmaCm(boolean on) {
    set(test, "connection", on ? Connection.RdmaCm : Connection.Direct);
  }

  private void useGpu(MemorySpec.Type type, String index) {
    set(test, "memory.type", type);
    if (index.matches(GPU_INDEX)) {
      set(test, "memory.gpu.index", Integer.parseInt(index));
    } else if (!index.equals(NEAREST_GPU)) {
      throw new InvalidInputException(
          "\"%s\" is not a GPU's index. Give a number from 0, or none for the nearest GPU."
              .formatted(index));
    }
  }

  private void useCudaAt(String pciAddress) {
    set(test, "memory.type", MemorySpec.Type.Cuda);
    set(test, "memory.gpu.pciAddress", pciAddress);
  }

  private void useDmaBuf(boolean on) {
    set(test, "memory.registration", on ? Registration.DmaBuf : Registration.PeerMemory);
  }

  /** Sets a field such as memory.type, and refuses two flags that disagree about it. */
  private static void set(ObjectNode owner, String field, Object value) {
    JsonPointer path = JsonPointer.compile("/" + field.replace('.', '/'));
    JsonNode given = Json.MAPPER.valueToTree(value);
    JsonNode earlier =
        owner.withObject(path.head()).replace(path.last().getMatchingProperty(), given);
    if (earlier != null && !earlier.equals(given)) {
      throw new InvalidInputException(
          "The flags set %s to both %s and %s. Choose one."
              .formatted(field, earlier.asText(), value));
    }
  }
}

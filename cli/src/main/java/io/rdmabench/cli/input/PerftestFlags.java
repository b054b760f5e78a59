package io.rdmabench.cli.input;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.MemorySpec.Registration;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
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
  private static final String HEADING =
      "%nSettings of a TEST, as in perftest. Each names the field that does the same in a file:%n";
  private static final String NEAREST_GPU = "nearest";
  private static final String GPU_INDEX = "[0-9]{1,9}";
  private static final Map<String, Operation> OPERATIONS =
      Map.ofEntries(
          Map.entry("write", Operation.Write),
          Map.entry("read", Operation.Read),
          Map.entry("send", Operation.Send),
          Map.entry("write-with-immediate", Operation.WriteWithImmediate),
          Map.entry("atomic", Operation.FetchAdd),
          Map.entry("fetch-add", Operation.FetchAdd),
          Map.entry("compare-swap", Operation.CompareSwap));
  private static final Map<String, Measure> MEASURES =
      Map.of("bw", Measure.Bandwidth, "lat", Measure.Latency, "batch", Measure.Batch);

  private final ObjectNode test = Json.MAPPER.createObjectNode();
  private final ObjectNode rail = Json.MAPPER.createObjectNode();
  private final ObjectNode expectation = Json.MAPPER.createObjectNode();

  /** Each flag that is being declared, and what to do with its value. */
  private final Map<OptionSpec.Builder, Consumer<Object>> declared = new LinkedHashMap<>();

  /** The same flags once they are built. Picocli stores the parsed value in each. */
  private final Map<OptionSpec, Consumer<Object>> flags = new LinkedHashMap<>();

  /** Picocli calls this when it builds the command. */
  @Spec
  void addTo(CommandSpec command) {
    declareTestFlags();
    declareMemoryFlags();
    declareRailFlags();
    declared.forEach((flag, action) -> flags.put(flag.build(), action));
    ArgGroupSpec.Builder group = ArgGroupSpec.builder().heading(HEADING).validate(false);
    flags.keySet().forEach(group::addArg);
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
        .converters(time -> time.matches("[0-9.]+") ? time + "s" : time)
        .description("How long to time each size (2s); a bare number is seconds.");
    field(test, "iterations", Integer.class, "COUNT", "-n", "--iters")
        .description("Messages to time on each queue pair, in place of a duration.");
    field(test, "transport", Transport.class, "RC|UC|UD", "-c", "--connection")
        .description("The transport (RC).");
    field(test, "txDepth", Integer.class, "COUNT", "-t", "--tx-depth")
        .description("The most messages outstanding on a queue pair (txDepth, 128).");
    field(test, "postList", Integer.class, "COUNT", "-l", "--post_list", "--post-list")
        .description("Messages posted in one call (postList, 1).");
    field(test, "signalEvery", Integer.class, "COUNT", "-Q", "--cq-mod")
        .description("One completion for this many messages (signalEvery).");
    field(test, "inlineBytes", Integer.class, "BYTES", "-I", "--inline_size", "--inline-size")
        .description("Sends messages up to this size inline (inlineBytes).");
    field(test, "outstandingReads", Integer.class, "COUNT", "--outs")
        .description("Reads or atomics on the wire at once (outstandingReads; perftest's -o).");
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
    field(expectation, "minBandwidth", String.class, "RATE", "--min-bandwidth")
        .description("Fails below this, such as 360Gb/s or 90%%.");
    field(expectation, "maxP50Latency", String.class, "TIME", "--max-latency")
        .description("Fails above this median, such as 2.5us.");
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

  /** Declares a flag whose value goes into one field of the test, its rail or its expectation. */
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
        .fallbackValue(NEAREST_GPU)
        .preprocessor(
            (rest, _, _, info) -> {
              // Only a number counts as the value, so that a test's name may follow the flag.
              boolean attached = "=".equals(info.get("separator"));
              if (!attached && !rest.isEmpty() && !rest.peek().matches(GPU_INDEX)) {
                rest.push(NEAREST_GPU);
              }
              return false;
            });
  }

  private <T> OptionSpec.Builder flag(Class<T> type, Consumer<T> action, String... names) {
    OptionSpec.Builder flag = OptionSpec.builder(names).type(type);
    declared.put(flag, value -> action.accept(type.cast(value)));
    return flag;
  }

  public boolean isEmpty() {
    return flags.keySet().stream().allMatch(flag -> flag.getValue() == null);
  }

  public void noVerify(boolean off) {
    set(test, "verify", !off);
  }

  /** Returns the spec of a test such as {@code write-bw} or {@code ib_write_bw}, on one rail. */
  public BenchmarkSpec spec(String typed) {
    for (var flag : flags.entrySet()) {
      Object value = flag.getKey().getValue();
      if (value != null) {
        flag.getValue().accept(value);
      }
    }
    String name = typed.replaceFirst("^ib_", "").replace('_', '-');
    int split = Math.max(0, name.lastIndexOf('-'));
    Operation operation = OPERATIONS.get(name.substring(0, split));
    Measure measure = MEASURES.get(name.substring(split).replace("-", ""));
    if (operation == null || measure == null) {
      throw new InvalidInputException(
          "\"%s\" is not a test. Write one of %s, and then -bw, -lat or -batch. For a file, use -f."
              .formatted(typed, String.join(", ", new TreeSet<>(OPERATIONS.keySet()))));
    }
    test.put("name", name).put("operation", operation.name()).put("measure", measure.name());
    if (!expectation.isEmpty()) {
      test.putArray("expect").add(expectation);
    }
    return ResourceFile.spec(Map.of("rails", List.of(rail), "tests", List.of(test)));
  }

  /**
   * Shortens a path such as spec.tests[0].messageSizes[1] to the field that a flag's help names.
   */
  public static String shortPath(String path) {
    return path.replaceAll("^spec\\.\\w+\\[0](\\.expect\\[0])?\\.?|\\[\\d+]", "");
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

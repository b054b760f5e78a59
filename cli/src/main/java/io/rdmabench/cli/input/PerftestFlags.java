package io.rdmabench.cli.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.FieldError;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/**
 * Builds the spec of one test from perftest's flags. Each flag sets the field of the same meaning,
 * and its help gives the default in parentheses.
 */
public final class PerftestFlags {
  private static final Map<String, Operation> OPERATIONS =
      new TreeMap<>(
          Map.of(
              "write",
              Operation.Write,
              "read",
              Operation.Read,
              "send",
              Operation.Send,
              "write-with-immediate",
              Operation.WriteWithImmediate,
              "atomic",
              Operation.FetchAdd,
              "fetch-add",
              Operation.FetchAdd,
              "compare-swap",
              Operation.CompareSwap));
  private static final Map<String, Measure> MEASURES =
      Map.of("bw", Measure.Bandwidth, "lat", Measure.Latency, "batch", Measure.Batch);

  private final ObjectNode test = Json.MAPPER.createObjectNode();
  private final ObjectNode rail = Json.MAPPER.createObjectNode();
  private final ObjectNode expectation = Json.MAPPER.createObjectNode();

  /**
   * Reported after parsing, since picocli would wrap an exception from a setter in its own message.
   */
  private final List<FieldError> errors = new ArrayList<>();

  @Option(
      names = {"-s", "--size"},
      split = ",",
      paramLabel = "SIZE",
      description = "Message sizes, such as 64K or 4K,1M.")
  void sizes(List<String> sizes) {
    test.putPOJO("messageSizes", List.copyOf(sizes));
  }

  @Option(
      names = {"-a", "--all"},
      description = "Every size from 2 B to 8 MiB, doubling.")
  void allSizes(boolean all) {
    test.putObject("sweep").put("from", 2).put("to", "8Mi");
  }

  @Option(
      names = {"-q", "--qp"},
      split = ",",
      paramLabel = "COUNT",
      description = "Counts of queue pairs, such as 1,8.")
  void queuePairs(List<Integer> counts) {
    test.putPOJO("queuePairs", List.copyOf(counts));
  }

  @Option(
      names = {"-D", "--duration"},
      paramLabel = "TIME",
      description = "How long to time each size (2s); a bare number is seconds.")
  void duration(String time) {
    test.put("duration", time.matches("[0-9.]+") ? time + "s" : time);
  }

  @Option(
      names = {"-n", "--iters"},
      paramLabel = "COUNT",
      description = "Messages to time on each queue pair, in place of a duration.")
  void iterations(int count) {
    test.put("iterations", count);
  }

  @Option(
      names = {"-c", "--connection"},
      paramLabel = "RC|UC|UD",
      description = "The transport (RC).")
  void transport(Transport transport) {
    test.put("transport", transport.name());
  }

  @Option(
      names = {"-t", "--tx-depth"},
      paramLabel = "COUNT",
      description = "The most messages outstanding on a queue pair (txDepth, 128).")
  void txDepth(int count) {
    test.put("txDepth", count);
  }

  @Option(
      names = {"-l", "--post_list", "--post-list"},
      paramLabel = "COUNT",
      description = "Messages posted in one call (postList, 1).")
  void postList(int count) {
    test.put("postList", count);
  }

  @Option(
      names = {"-Q", "--cq-mod"},
      paramLabel = "COUNT",
      description = "One completion for this many messages (signalEvery).")
  void signalEvery(int count) {
    test.put("signalEvery", count);
  }

  @Option(
      names = {"-I", "--inline_size", "--inline-size"},
      paramLabel = "BYTES",
      description = "Sends messages up to this size inline (inlineBytes).")
  void inlineBytes(int bytes) {
    test.put("inlineBytes", bytes);
  }

  @Option(
      names = "--outs",
      paramLabel = "COUNT",
      description = "Reads or atomics on the wire at once (outstandingReads; perftest's -o).")
  void outstandingReads(int count) {
    test.put("outstandingReads", count);
  }

  @Option(
      names = {"-b", "--bidirectional"},
      description = "Both ends post at once.")
  void bidirectional(boolean on) {
    test.put("bidirectional", on);
  }

  @Option(
      names = {"-e", "--events"},
      description = "Sleeps for completions, in place of polling.")
  void events(boolean on) {
    test.put("completion", (on ? Completion.Event : Completion.Poll).name());
  }

  @Option(
      names = {"-R", "--rdma_cm", "--rdma-cm"},
      description = "Connects through librdmacm.")
  void rdmaCm(boolean on) {
    test.put("connection", (on ? Connection.RdmaCm : Connection.Direct).name());
  }

  @Option(names = "--use-srq", description = "Receives through a shared queue.")
  void sharedReceiveQueue(boolean on) {
    test.put("sharedReceiveQueue", on);
  }

  @Option(
      names = {"--use_hugepages", "--huge-pages"},
      description = "Puts the buffers on 2 MiB pages.")
  void hugePages(boolean on) {
    test.withObjectProperty("memory").put("hugePages", on);
  }

  @Option(
      names = {"--use_cuda", "--use-cuda"},
      arity = "0..1",
      fallbackValue = GpuIndex.NEAREST,
      preprocessor = GpuIndex.class,
      paramLabel = "INDEX",
      description = "Puts the buffers on that NVIDIA GPU, or else on the one nearest to the card.")
  void cuda(String index) {
    useGpu(MemorySpec.Type.Cuda, index);
  }

  @Option(
      names = {"--use_rocm", "--use-rocm"},
      arity = "0..1",
      fallbackValue = GpuIndex.NEAREST,
      preprocessor = GpuIndex.class,
      paramLabel = "INDEX",
      description = "The same for an AMD GPU.")
  void rocm(String index) {
    useGpu(MemorySpec.Type.Rocm, index);
  }

  @Option(
      names = "--use_cuda_bus_id",
      paramLabel = "ADDRESS",
      description = "Puts the buffers on the NVIDIA GPU at this PCI address.")
  void cudaAt(String address) {
    setMemoryField("type", MemorySpec.Type.Cuda);
    test.withObject("/memory/gpu").put("pciAddress", address);
  }

  @Option(
      names = {"--use_cuda_dmabuf", "--use_rocm_dmabuf"},
      description = "Registers GPU memory as a dma-buf.")
  void dmaBuf(boolean on) {
    setMemoryField(
        "registration", on ? MemorySpec.Registration.DmaBuf : MemorySpec.Registration.PeerMemory);
  }

  @Option(
      names = "--peer-memory",
      description = "Registers GPU memory through a peer-memory module.")
  void peerMemory(boolean on) {
    dmaBuf(!on);
  }

  @Option(
      names = "--threads",
      paramLabel = "COUNT",
      description = "Threads that share out the queue pairs (1).")
  void threads(int count) {
    test.put("threads", count);
  }

  @Option(
      names = "--batch-size",
      paramLabel = "COUNT",
      description = "Transfers in a batch (batchSize, 128).")
  void batchSize(int count) {
    test.put("batchSize", count);
  }

  @Option(
      names = {"--rate_limit", "--rate-limit"},
      paramLabel = "RATE",
      description = "Offers a fixed load, such as 100Gb/s or 50k/s.")
  void rateLimit(String rate) {
    test.put("rateLimit", rate);
  }

  @Option(
      names = "--numa-node",
      paramLabel = "NODE",
      description = "The NUMA node for threads and buffers (the card's).")
  void numaNode(int node) {
    test.put("numaNode", node);
  }

  @Option(names = "--no-verify", description = "Leaves the payload unchecked.")
  public void noVerify(boolean off) {
    test.put("verify", !off);
  }

  @Option(
      names = "--min-bandwidth",
      paramLabel = "RATE",
      description = "Fails below this, such as 360Gb/s or 90%%.")
  void minBandwidth(String rate) {
    expectation.put("minBandwidth", rate);
  }

  @Option(
      names = "--max-latency",
      paramLabel = "TIME",
      description = "Fails above this median, such as 2.5us.")
  void maxLatency(String time) {
    expectation.put("maxP50Latency", time);
  }

  @Option(
      names = {"-d", "--ib-dev", "--device"},
      paramLabel = "DEVICE",
      description = "The device, on both hosts (an active one).")
  void device(String name) {
    rail.withObjectProperty("match").put("device", name);
  }

  @Option(
      names = {"-i", "--ib-port"},
      paramLabel = "PORT",
      description = "The device's port (an active one).")
  void port(int number) {
    rail.withObjectProperty("match").put("port", number);
  }

  @Option(
      names = "--subnet",
      paramLabel = "SUBNET",
      description = "The port with an address here, for hosts whose device names differ.")
  void subnet(String subnet) {
    rail.withObjectProperty("match").put("subnet", subnet);
  }

  @Option(
      names = {"-m", "--mtu"},
      paramLabel = "BYTES",
      description = "The RDMA MTU (the smaller of the two ends').")
  void mtu(int bytes) {
    rail.put("mtu", bytes);
  }

  @Option(
      names = {"-x", "--gid-index"},
      paramLabel = "SLOT",
      description = "The GID's slot, on both hosts (found).")
  void gidIndex(int slot) {
    rail.put("gidIndex", slot);
  }

  @Option(
      names = {"-S", "--sl"},
      paramLabel = "LEVEL",
      description = "The InfiniBand service level (0).")
  void serviceLevel(int level) {
    rail.put("serviceLevel", level);
  }

  @Option(
      names = "--dscp",
      paramLabel = "DSCP",
      description = "The DSCP of RoCE packets: a quarter of perftest's --tclass (0).")
  void dscp(int dscp) {
    rail.put("dscp", dscp);
  }

  @Option(names = "--pkey", paramLabel = "KEY", description = "The partition key, such as 0x8001.")
  void partitionKey(int key) {
    rail.put("partitionKey", key);
  }

  public boolean isEmpty() {
    return test.isEmpty() && rail.isEmpty() && expectation.isEmpty();
  }

  /** Returns the spec of a test such as {@code write-bw} or {@code ib_write_bw}, on one rail. */
  public BenchmarkSpec spec(String typed) {
    if (!errors.isEmpty()) {
      throw new InvalidInputException(errors);
    }
    String name = typed.replaceFirst("^ib_", "").replace('_', '-');
    int split = Math.max(0, name.lastIndexOf('-'));
    Operation operation = OPERATIONS.get(name.substring(0, split));
    Measure measure = MEASURES.get(name.substring(split).replace("-", ""));
    if (operation == null || measure == null) {
      throw new InvalidInputException(
          "\"%s\" is not a test. Write one of %s, and then -bw, -lat or -batch. For a file, use -f."
              .formatted(typed, String.join(", ", OPERATIONS.keySet())));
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

  private void useGpu(MemorySpec.Type type, String index) {
    setMemoryField("type", type);
    if (GpuIndex.isNumber(index)) {
      test.withObject("/memory/gpu").put("index", Integer.parseInt(index));
    } else if (!index.equals(GpuIndex.NEAREST)) {
      errors.add(
          new FieldError(
              "",
              "\"%s\" is not a GPU's index. Give a number from 0, or none for the nearest GPU."
                  .formatted(index)));
    }
  }

  private void setMemoryField(String field, Enum<?> value) {
    JsonNode earlier =
        test.withObjectProperty("memory").replace(field, test.textNode(value.name()));
    if (earlier != null && !earlier.asText().equals(value.name())) {
      errors.add(
          new FieldError(
              "",
              "The flags set memory.%s to both %s and %s. Choose one."
                  .formatted(field, earlier.asText(), value)));
    }
  }
}

package io.rdmabench.cli.cvs;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The two versions of the MORI configuration. The test cases of each are in the code of CVS, and
 * not in the file.
 */
enum CvsFormat {
  /** With {@code mori_device_list} and {@code container_image}. */
  FLAT(List.of(new Sweep(128, Sizes.MIB), new Sweep(256, Sizes.MIB))),

  /** With {@code env.MORI_RDMA_DEVICES} and {@code container.image}. */
  NESTED(List.of(new Sweep(128, 4 * Sizes.MIB), new Sweep(256, 128 * Sizes.KIB)));

  static final List<Integer> QUEUE_PAIRS = List.of(1, 8);
  static final long MIN_BYTES = 8;

  /**
   * A test case of CVS: batched reads and writes at sizes that double, on each count of queue
   * pairs.
   */
  record Sweep(int batchSize, long maxBytes) {
    boolean covers(CvsThreshold threshold) {
      return threshold.batchSize() == batchSize
          && (threshold.queuePairs() == null || QUEUE_PAIRS.contains(threshold.queuePairs()))
          && Long.bitCount(threshold.messageSizeBytes()) == 1
          && threshold.messageSizeBytes() >= MIN_BYTES
          && threshold.messageSizeBytes() <= maxBytes;
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<Sweep> sweeps;

  CvsFormat(List<Sweep> sweeps) {
    this.sweeps = sweeps;
  }

  boolean covers(CvsThreshold threshold) {
    return sweeps.stream().anyMatch(sweep -> sweep.covers(threshold));
  }

  static CvsFormat of(CvsFile config) {
    JsonNode root = config.root();
    if (root.has("node_dict")) {
      throw new InvalidInputException(
          "%s is a cluster file. Give it to --cluster-file, and name the MORI configuration as FILE."
              .formatted(config.name()));
    } else if (root.has("mori_device_list") && !root.path("env").has(CvsRails.DEVICES)) {
      return FLAT;
    } else if (root.path("env").has(CvsRails.DEVICES)
        || (root.has("mori_dir") && root.has("container"))) {
      return NESTED;
    } else if (root.has("mori_dir")
        || Stream.of("io_read", "io_write", "ibgda_write")
            .anyMatch(root.path("expected_results")::has)) {
      return FLAT;
    }
    throw new InvalidInputException(
        "%s is not a MORI configuration: it has neither mori_device_list nor env.%s. The other suites of CVS cannot be imported."
            .formatted(config.name(), CvsRails.DEVICES));
  }
}

package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of the path between two ports, which go into the queue pairs.
 *
 * @param flowLabel that of the first queue pair, at both ends; each further one has the next. On
 *     RoCE v2 it sets the UDP source port, by which switches and bonds choose a path. Absent where
 *     it is not pinned.
 * @param onePath whether all queue pairs have the first one's label
 */
public record PathAttributes(
    int mtuBytes,
    int dscp,
    int serviceLevel,
    @Nullable Integer partitionKey,
    @Nullable Integer flowLabel,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean onePath) {

  /** Up to here, the UDP source port is 49152 plus the label. 0 leaves the choice to the kernel. */
  public static final int MAX_FLOW_LABEL = 0x3fff;

  /** With no flow label. */
  public PathAttributes(int mtuBytes, int dscp, int serviceLevel, @Nullable Integer partitionKey) {
    this(mtuBytes, dscp, serviceLevel, partitionKey, null, false);
  }

  /** The label that comes this many after another. */
  public static int flowLabelAfter(int first, int steps) {
    return 1 + Math.floorMod(first - 1 + steps, MAX_FLOW_LABEL);
  }

  public static int udpSourcePortOf(int flowLabel) {
    return 0xc000 | flowLabel;
  }

  /** The label of one queue pair, or 0 if none is pinned. */
  public int flowLabelOf(int queuePair) {
    return flowLabel == null ? 0 : flowLabelAfter(flowLabel, onePath ? 0 : queuePair);
  }

  public PathAttributes withFlowLabel(@Nullable Integer first) {
    return new PathAttributes(mtuBytes, dscp, serviceLevel, partitionKey, first, onePath);
  }

  public PathAttributes withMtu(int bytes) {
    return new PathAttributes(bytes, dscp, serviceLevel, partitionKey, flowLabel, onePath);
  }
}

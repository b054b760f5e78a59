package io.rdmabench.model.topology;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * What one port of a host learned by asking its InfiniBand subnet.
 *
 * @param node the host that asked
 * @param nodes some or all of the subnet. What a later survey has of a port replaces an earlier
 *     one's.
 * @param obstacle a sentence that says why some or all switches could not be asked
 */
public record SubnetSurvey(
    String node,
    String device,
    int port,
    int round,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<TopologyNode> nodes,
    @Nullable String obstacle) {
  private static final int NODES_PER_PART = 16;

  /** The same as several documents, each of which fits a ConfigMap. */
  public List<SubnetSurvey> inParts() {
    return nodes.isEmpty()
        ? List.of(this)
        : nodes.stream()
            .gather(Gatherers.windowFixed(NODES_PER_PART))
            .map(part -> new SubnetSurvey(node, device, port, round, part, obstacle))
            .toList();
  }
}

package io.rdmabench.model.topology;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one port of a host learned by asking its InfiniBand subnet.
 *
 * @param node the host that asked
 * @param nodes some or all of the subnet. A later survey of a node replaces an earlier one.
 * @param obstacle a sentence that says why some or all switches could not be asked
 */
public record SubnetSurvey(
    String node,
    String device,
    int port,
    int round,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<TopologyNode> nodes,
    @Nullable String obstacle) {}

package io.rdmabench.cli.topology;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fabric as it was asked or read, before it is checked.
 *
 * @param findings what could not be seen, and why
 * @param counted the time in which its counters rose; null if that is unknown
 */
record SeenFabric(Topology topology, List<Finding> findings, @Nullable Duration counted) {}

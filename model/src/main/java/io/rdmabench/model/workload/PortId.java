package io.rdmabench.model.workload;

/** Names a port from run to run. A device's own name may change. */
public record PortId(String node, String rail) {}

package io.rdmabench.model.workload;

/** Identifies a port from run to run by its rail, since a device's name may change. */
public record PortId(String node, String rail) {}

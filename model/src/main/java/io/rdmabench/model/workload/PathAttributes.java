package io.rdmabench.model.workload;

import org.jspecify.annotations.Nullable;

/** The attributes of the path between two ports, which go into the queue pairs. */
public record PathAttributes(
    int mtuBytes, int dscp, int serviceLevel, @Nullable Integer partitionKey) {}

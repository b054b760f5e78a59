package io.rdmabench.model.workload;

import org.jspecify.annotations.Nullable;

/** How packets travel between two ports. */
public record PathAttributes(
    int mtuBytes, int dscp, int serviceLevel, @Nullable Integer partitionKey) {}

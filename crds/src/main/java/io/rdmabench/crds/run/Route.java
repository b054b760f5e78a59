package io.rdmabench.crds.run;

import org.jspecify.annotations.Nullable;

/** How packets travel between two ports. */
public record Route(int mtuBytes, int dscp, int serviceLevel, @Nullable Integer partitionKey) {}

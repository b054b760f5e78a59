package io.rdmabench.runner.ffm.verbs;

/** The address and keys of an {@code ibv_mr}. */
public record MemoryRegion(long address, int lkey, int rkey) {}

package io.rdmabench.runner.ffm.verbs;

/** Registered memory: its address, and the keys to it for this card and for the peer's. */
public record MemoryRegion(long address, int lkey, int rkey) {}

package io.rdmabench.runner.ffm;

/** Registered memory: its address, and the keys to it for this card and for the peer's. */
public record Region(long address, int lkey, int rkey) {}

package io.rdmabench.crds.spec;

/** How a thread waits for completions: by polling the CQ, or by sleeping on its channel. */
public enum Completion {
  Poll,
  Event
}

package io.rdmabench.crds.spec;

/** How a thread waits for completions. */
public enum Completion {
  Poll,
  Event
}

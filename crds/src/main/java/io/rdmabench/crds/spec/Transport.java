package io.rdmabench.crds.spec;

/** The kind of queue pair: reliable connected, unreliable connected or unreliable datagram. */
public enum Transport {
  RC,
  UC,
  UD
}

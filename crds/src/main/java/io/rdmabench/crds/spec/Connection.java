package io.rdmabench.crds.spec;

/** How queue pairs are connected: by exchanging their numbers over TCP, or through librdmacm. */
public enum Connection {
  Direct,
  RdmaCm
}

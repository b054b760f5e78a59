package io.rdmabench.crds.spec;

/** How queue pairs find each other: by numbers sent over TCP, or through librdmacm. */
public enum Connection {
  Direct,
  RdmaCm
}

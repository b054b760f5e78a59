package io.rdmabench.model.workload;

/** Where a runner listens for its peers. */
public record ControlAddress(String host, int port) {
  public String label() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}

package io.rdmabench.runner.control;

import java.time.Duration;

/**
 * What a runner needs to meet its peers.
 *
 * @param peerTimeout how long a peer may take to appear, or stay silent
 */
public record Credentials(String token, Duration peerTimeout) {
  @Override
  public String toString() {
    return "Credentials[peerTimeout=" + peerTimeout + "]";
  }
}

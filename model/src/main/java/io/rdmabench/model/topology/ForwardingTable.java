package io.rdmabench.model.topology;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The linear forwarding table of a switch. In JSON it is Base64, with one byte for each LID. */
public final class ForwardingTable {
  private static final int NO_PORT = 0xff;

  private final byte[] portByLid;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public ForwardingTable(byte[] portByLid) {
    this.portByLid = portByLid.clone();
  }

  /** The port by which packets to this LID leave. */
  public Optional<String> portTo(int lid) {
    int port = lid < portByLid.length ? Byte.toUnsignedInt(portByLid[lid]) : NO_PORT;
    return port == NO_PORT ? Optional.empty() : Optional.of(Integer.toString(port));
  }

  @JsonValue
  public byte[] toBytes() {
    return portByLid.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ForwardingTable table && Arrays.equals(portByLid, table.portByLid);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(portByLid);
  }
}

package io.rdmabench.runner.storage.transport;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the SMB client's debug data, which lists each connection with its shares. */
public final class SmbConnections {
  public static final String DEBUG_DATA = "proc/fs/cifs/DebugData";

  private static final Pattern CONNECTION_START = Pattern.compile("(?m)^\\d+\\) ConnectionId:");
  private static final Pattern SMB_DIRECT =
      Pattern.compile("SMBDirect (\\(in hex\\) )?protocol version");

  private SmbConnections() {}

  public static Optional<Boolean> builtWithSmbDirect(String debugData) {
    return debugData
        .lines()
        .filter(line -> line.startsWith("Features:"))
        .findFirst()
        .map(line -> line.contains("SMB_DIRECT"));
  }

  /**
   * The transport of a mount, whose source is {@code //server/share} with an optional subdirectory.
   */
  static StorageTransport transportOf(String type, String source, String debugData) {
    String share =
        Stream.of(source.split("[/\\\\]+"))
            .filter(not(String::isEmpty))
            .limit(2)
            .collect(joining("\\", ") \\\\", " Mounts:"));
    List<Boolean> direct =
        CONNECTION_START
            .splitAsStream(debugData)
            .skip(1)
            .filter(connection -> connection.contains(share))
            .map(connection -> SMB_DIRECT.matcher(connection).find())
            .distinct()
            .toList();
    if (direct.size() != 1) {
      return new StorageTransport(
          type,
          TransportType.Unknown,
          "The SMB client's debug data list %s for this share."
              .formatted(
                  direct.isEmpty() ? "no connection" : "connections with SMB Direct and without"));
    }
    return new StorageTransport(
        type,
        direct.getFirst() ? TransportType.Rdma : TransportType.Tcp,
        "The SMB client's debug data show its connection %s SMB Direct."
            .formatted(direct.getFirst() ? "on" : "without"));
  }
}

package io.rdmabench.runner.storage.transport;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.StorageServices.NetworkMount;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the transports of the mounts that a process sees.
 *
 * @param process its directory in /proc
 */
public record MountTransports(SystemFiles files, String process) {
  private static final Pattern MOUNTSTATS_ENTRY =
      Pattern.compile(
          "(?ms)^(?:no )?device (?:(\\S+) )?mounted on (\\S+) with fstype (\\S+)(.*?)(?=^(?:no"
              + " )?device |\\z)");
  private static final Pattern MOUNTS_LINE = Pattern.compile("(?m)^(\\S+) (\\S+) (\\S+) (.*)$");
  private static final Pattern NFS_TRANSPORT = Pattern.compile("xprt:\\s+(\\w+)");
  private static final Pattern NFS_OPTION = Pattern.compile("[\\s,]proto=([a-z]+)");
  private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");
  private static final Set<String> NETWORKED = Set.of("nfs", "nfs4", "cifs", "smb3", "lustre");
  private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");

  /** A mount. The details are its statistics from mountstats, or else its options. */
  private record MountEntry(String source, String path, String type, String details) {}

  /** The transport of a directory, given its real path and its st_dev. */
  public StorageTransport ofDirectory(String path, long deviceNumber) {
    // The mount with the longest path counts, and of several on one mount point, the last.
    MountEntry entry =
        entries().stream()
            .filter(each -> Path.of(path).startsWith(each.path()))
            .reduce((best, next) -> next.path().length() >= best.path().length() ? next : best)
            .orElse(null);
    if (entry == null) {
      return unknown("unknown", "The kernel lists no mount for it.");
    }
    return NETWORKED.contains(entry.type()) ? ofNetworked(entry) : ofOther(entry, deviceNumber);
  }

  /** The network file systems, one for each mount point. */
  List<NetworkMount> networkMounts() {
    Map<String, NetworkMount> byPath = new LinkedHashMap<>();
    for (MountEntry entry : entries()) {
      if (NETWORKED.contains(entry.type())) {
        byPath.put(
            entry.path(), new NetworkMount(entry.path(), entry.source(), ofNetworked(entry)));
      }
    }
    return List.copyOf(byPath.values());
  }

  private List<MountEntry> entries() {
    return files
        .text("proc/" + process + "/mountstats")
        .map(MOUNTSTATS_ENTRY::matcher)
        .or(() -> files.text("proc/mounts").map(MOUNTS_LINE::matcher))
        .stream()
        .flatMap(Matcher::results)
        .map(
            match ->
                new MountEntry(
                    unescaped(requireNonNullElse(match.group(1), "")),
                    unescaped(match.group(2)),
                    match.group(3),
                    " " + match.group(4)))
        .toList();
  }

  private StorageTransport ofNetworked(MountEntry entry) {
    return switch (entry.type()) {
      case "lustre" -> new LustreNetworks(files).transportOf(entry.source());
      case "cifs", "smb3" ->
          SmbConnections.transportOf(
              entry.type(), entry.source(), files.text(SmbConnections.DEBUG_DATA).orElse(""));
      default -> ofNfs(entry);
    };
  }

  /**
   * Prefers the xprt lines, which show the transports in use, to the proto option, which shows what
   * was requested. mountproto is ignored, since it carries no data.
   */
  private static StorageTransport ofNfs(MountEntry entry) {
    List<String> live =
        NFS_TRANSPORT.matcher(entry.details()).results().map(match -> match.group(1)).toList();
    List<String> kinds =
        (live.isEmpty()
                ? NFS_OPTION.matcher(entry.details()).results().map(match -> match.group(1))
                : live.stream())
            .distinct()
            .toList();
    String evidence =
        live.isEmpty()
            ? "Its mount options say proto=%s.".formatted(String.join(" and ", kinds))
            : "Its mountstats list %s of %s."
                .formatted(Figures.count(live.size(), "transport"), String.join(" and ", kinds));
    if (kinds.isEmpty() || entry.details().contains("pnfs=LAYOUT")) {
      return unknown(entry.type(), evidence + " With pNFS the data may take other ways.");
    }
    return new StorageTransport(
        entry.type(),
        kinds.equals(List.of("rdma")) ? TransportType.Rdma : TransportType.Tcp,
        evidence);
  }

  private StorageTransport ofOther(MountEntry entry, long deviceNumber) {
    if (IN_MEMORY.contains(entry.type())) {
      return new StorageTransport(
          entry.type(), TransportType.Local, "It is this host's own memory.");
    }
    String doubt =
        "The kernel does not say how a file system of type " + entry.type() + " is reached.";
    return files
        .resolved("sys/dev/block/" + DiskTransports.majorAndMinor(deviceNumber))
        .map(device -> new DiskTransports(files).of(device.getFileName().toString()))
        .orElse(unknown(entry.type(), doubt));
  }

  private static StorageTransport unknown(String type, String evidence) {
    return new StorageTransport(type, TransportType.Unknown, evidence);
  }

  private static String unescaped(String field) {
    return OCTAL_ESCAPE
        .matcher(field)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}

package io.rdmabench.runner.storage.transport;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads how the kernel reaches the file systems that a process has mounted.
 *
 * @param process its folder in /proc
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

  /** The details are its statistics, or else its options. */
  private record Entry(String source, String path, String type, String details) {}

  /** The real path of a directory, and the number of its device, as stat gives it. */
  public StorageTransport ofDirectory(String path, long deviceNumber) {
    // The nearest mount above it counts, and of several on one mount point, the last.
    return entries().stream()
        .filter(entry -> Path.of(path).startsWith(entry.path()))
        .reduce(
            (earlier, later) -> later.path().length() >= earlier.path().length() ? later : earlier)
        .map(
            entry ->
                NETWORKED.contains(entry.type())
                    ? ofNetworked(entry)
                    : ofOther(entry, deviceNumber))
        .orElse(
            new StorageTransport(
                "unknown",
                StorageTransport.TransportType.Unknown,
                "The kernel lists no mount for it."));
  }

  /** One for each mount point. */
  List<StorageServices.NetworkMount> networkMounts() {
    return entries().stream()
        .filter(entry -> NETWORKED.contains(entry.type()))
        .collect(toMap(Entry::path, entry -> entry, (_, later) -> later, LinkedHashMap::new))
        .values()
        .stream()
        .map(
            entry ->
                new StorageServices.NetworkMount(entry.path(), entry.source(), ofNetworked(entry)))
        .toList();
  }

  private List<Entry> entries() {
    return files
        .text("proc/" + process + "/mountstats")
        .map(MOUNTSTATS_ENTRY::matcher)
        .or(() -> files.text("proc/mounts").map(MOUNTS_LINE::matcher))
        .stream()
        .flatMap(Matcher::results)
        .map(
            match ->
                new Entry(
                    unescaped(requireNonNullElse(match.group(1), "")),
                    unescaped(match.group(2)),
                    match.group(3),
                    " " + match.group(4)))
        .toList();
  }

  private StorageTransport ofNetworked(Entry entry) {
    return switch (entry.type()) {
      case "lustre" -> new LustreNetworks(files).transportOf(entry.source());
      case "cifs", "smb3" ->
          SmbConnections.transportOf(
              entry.type(), entry.source(), files.text(SmbConnections.DEBUG_DATA).orElse(""));
      default -> ofNfs(entry);
    };
  }

  /**
   * The transport lines say what is in use, and the option what was asked for. mountproto is
   * neither.
   */
  private static StorageTransport ofNfs(Entry entry) {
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
      return new StorageTransport(
          entry.type(),
          StorageTransport.TransportType.Unknown,
          evidence + " With pNFS the data may take other ways.");
    }
    return new StorageTransport(
        entry.type(),
        kinds.equals(List.of("rdma"))
            ? StorageTransport.TransportType.Rdma
            : StorageTransport.TransportType.Tcp,
        evidence);
  }

  private StorageTransport ofOther(Entry entry, long deviceNumber) {
    if (IN_MEMORY.contains(entry.type())) {
      return new StorageTransport(
          entry.type(), StorageTransport.TransportType.Local, "It is this host's own memory.");
    }
    return files
        .resolved("sys/dev/block/" + DiskTransports.majorAndMinor(deviceNumber))
        .map(device -> new DiskTransports(files).of(device.getFileName().toString()))
        .orElse(
            new StorageTransport(
                entry.type(),
                StorageTransport.TransportType.Unknown,
                "The kernel does not say how a file system of type %s is reached."
                    .formatted(entry.type())));
  }

  private static String unescaped(String field) {
    return OCTAL_ESCAPE
        .matcher(field)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}

package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads ports from sysfs alone, for a recorded host or a device that verbs cannot open. */
public record SysfsPorts(SystemFiles files) {
  public static final String DEVICES = "sys/class/infiniband/";

  private static final Pattern RATE = Pattern.compile("\\(([0-9]{1,2})X ?(\\w*)\\)");
  private static final Pattern GID = Pattern.compile("(\\p{XDigit}{4}:){7}\\p{XDigit}{4}");
  private static final String[] PHYSICAL_STATES = {
    "Sleep",
    "Polling",
    "Disabled",
    "PortConfigurationTraining",
    "LinkUp",
    "LinkErrorRecovery",
    "Phy Test"
  };

  static String folderOf(String device, int port) {
    return DEVICES + device + "/ports/" + port;
  }

  List<Integer> portsOf(String device) {
    return indexes(DEVICES + device + "/ports");
  }

  PortProperties read(String device, int port) {
    String folder = folderOf(device, port);
    Matcher rate = RATE.matcher(files.text(folder + "/rate").orElse(""));
    boolean hasRate = rate.find();
    // Older kernels leave SDR unnamed.
    String speed = !hasRate ? "" : rate.group(2).isEmpty() ? "SDR" : rate.group(2);
    return new PortProperties(
        state(device, port),
        isEthernet(device, port) ? Port.LinkLayer.Ethernet : Port.LinkLayer.InfiniBand,
        hasRate ? Integer.valueOf(rate.group(1)) : null,
        Stream.of(PortLink.Speed.values())
            .filter(known -> known.name().equals(speed))
            .findFirst()
            .orElse(null),
        LinkCodes.supportedSpeed(files.count(folder + "/cap_mask").orElse(0L), 0).orElse(null),
        /* mtuBytes= */ 0,
        files.count(folder + "/lid").orElse(0L).intValue(),
        files.list(folder + "/gids").isEmpty()
            ? null
            : indexes(folder + "/gids").stream()
                .flatMap(slot -> gid(device, port, slot).stream())
                .toList(),
        List.of(),
        partitionKeys(folder));
  }

  Port.State state(String device, int port) {
    return switch (files.text(folderOf(device, port) + "/state").orElse("").split(":", 2)[0]) {
      case "1" -> Port.State.Down;
      case "2" -> Port.State.Initializing;
      case "3" -> Port.State.Armed;
      case "4" -> Port.State.Active;
      default -> Port.State.Unknown;
    };
  }

  /** Returns the physical state, if it is one that the kernel defines. */
  Optional<String> physicalState(String device, int port) {
    return files
        .text(folderOf(device, port) + "/phys_state")
        .map(text -> text.replaceFirst("^[0-9]+: ", ""))
        .filter(Arrays.asList(PHYSICAL_STATES)::contains);
  }

  boolean isRoce(String device, int port) {
    return isEthernet(device, port) && !isIwarp(device);
  }

  boolean isIwarp(String device) {
    return files.text(DEVICES + device + "/node_type").orElse("").contains("RNIC");
  }

  boolean isEthernet(String device, int port) {
    return files.text(folderOf(device, port) + "/link_layer").orElse("").equals("Ethernet");
  }

  /** Reads one GID. An empty entry may fail to read, or read as zeros with or without a prefix. */
  private Optional<Gid> gid(String device, int port, int slot) {
    String folder = folderOf(device, port);
    return files
        .text(folder + "/gids/" + slot)
        .filter(GID.asMatchPredicate())
        .filter(text -> !text.endsWith(":0000:0000:0000:0000"))
        .map(
            text ->
                new Gid(
                    slot,
                    !isEthernet(device, port)
                        ? Gid.Type.InfiniBand
                        : files
                                .text(folder + "/gid_attrs/types/" + slot)
                                .orElse("")
                                .equals("RoCE v2")
                            ? Gid.Type.RoceV2
                            : Gid.Type.RoceV1,
                    IpAddress.text(HexFormat.of().parseHex(text.replace(":", "")))));
  }

  private List<Integer> partitionKeys(String folder) {
    return Port.withoutEmptyTail(
        indexes(folder + "/pkeys").stream()
            .map(slot -> files.count(folder + "/pkeys/" + slot).orElse(0L).intValue())
            .toList());
  }

  private List<Integer> indexes(String folder) {
    return files.list(folder).stream()
        .filter(
            name ->
                name.length() <= 5 && name.chars().allMatch(digit -> digit >= '0' && digit <= '9'))
        .map(Integer::valueOf)
        .sorted()
        .toList();
  }
}

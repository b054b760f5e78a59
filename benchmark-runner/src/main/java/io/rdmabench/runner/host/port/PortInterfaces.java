package io.rdmabench.runner.host.port;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The network interfaces of one RDMA port, as sysfs shows them. */
public record PortInterfaces(SystemFiles files, String device, int port) {
  private static final String INTERFACES = "sys/class/net/";
  private static final String MII_STATUS = "/bonding_slave/mii_status";

  /** The port name of a virtual function's or a subfunction's representor, such as pf0vf3. */
  private static final Pattern REPRESENTOR = Pattern.compile("(c[0-9]+)?pf[0-9]+([vs]f[0-9]+)?");

  /** Returns the Ethernet interfaces on the cables of a port that carries users' traffic. */
  public static List<String> uplinksOf(SystemFiles files, Port port) {
    return port.linkLayer() == Port.LinkLayer.Ethernet && port.carriesUserTraffic()
        ? new PortInterfaces(files, port.device(), port.port()).uplinks()
        : List.of();
  }

  /** Returns the interface of a RoCE or iWARP port, if it is in this network namespace. */
  Optional<String> ethernet() {
    var sysfs = new SysfsPort(files, device, port);
    return !sysfs.isEthernet()
        ? Optional.empty()
        : files
            .text(SystemFiles.RDMA_DEVICES + device + "/parent")
            .or(() -> files.text(sysfs.path("gid_attrs/ndevs/0")))
            .or(() -> deviceInterfaces().stream().findFirst())
            .filter(name -> !name.isEmpty() && files.exists(INTERFACES + name));
  }

  /**
   * Returns the card's interfaces for this port. dev_port is ignored on a device with one port,
   * since Broadcom numbers it across the whole card.
   */
  List<String> deviceInterfaces() {
    String folder = SystemFiles.RDMA_DEVICES + device + "/device/net";
    boolean onlyPort = SysfsPort.allOf(files, device).size() == 1;
    return files.list(folder).stream()
        .filter(
            name ->
                onlyPort || files.count(folder + "/" + name + "/dev_port").orElse(0L) == port - 1)
        .toList();
  }

  /**
   * Returns the Ethernet link speed, since older kernels report every link above 40 Gb/s to verbs
   * as 4X EDR. Only the card's own interface is read: a bond reports the sum of its members, and in
   * a pod a name may belong to another interface.
   */
  Optional<Double> ethernetGbps() {
    String folder = SystemFiles.RDMA_DEVICES + device + "/device/net/";
    return deviceInterfaces().stream()
        .flatMap(name -> files.count(folder + name + "/speed").stream())
        // Some kernels write an unknown speed as -1 without its sign.
        .filter(megabits -> megabits > 0 && megabits != 0xffff && megabits < Integer.MAX_VALUE)
        .max(naturalOrder())
        .map(megabits -> megabits / 1e3);
  }

  /** Whether all of the card's interfaces for this port stand for other functions. */
  boolean isRepresentor() {
    List<String> own = deviceInterfaces();
    return !own.isEmpty() && own.stream().allMatch(this::hasRepresentorName);
  }

  /** Whether the function has representors: as interfaces, or on mlx5 as ports of its device. */
  boolean isInSwitchdevMode() {
    return SysfsPort.allOf(files, device).size() > 2
        || files.list(SystemFiles.RDMA_DEVICES + device + "/device/net").stream()
            .anyMatch(this::hasRepresentorName);
  }

  private boolean hasRepresentorName(String name) {
    return files
        .text(SystemFiles.RDMA_DEVICES + device + "/device/net/" + name + "/phys_port_name")
        .filter(REPRESENTOR.asMatchPredicate())
        .isPresent();
  }

  /** Returns the interfaces on the port's cables: for a virtual function, its physical one's. */
  public List<String> uplinks() {
    String physical = SystemFiles.RDMA_DEVICES + device + "/device/physfn";
    if (!files.exists(physical)) {
      return physicalInterfaces().stream()
          .map(folder -> folder.substring(INTERFACES.length()))
          .toList();
    }
    List<String> names =
        files.list(physical + "/net").stream()
            .filter(
                name ->
                    !REPRESENTOR
                        .matcher(
                            files.text(physical + "/net/" + name + "/phys_port_name").orElse(""))
                        .matches())
            .toList();
    return names.size() == 1 ? names : List.of();
  }

  /** Returns the sysfs directories of a bond's members, or else of the interface itself. */
  List<String> physicalInterfaces() {
    // Descend twice, for a VLAN on a bond.
    return ethernet().stream()
        .flatMap(name -> lower(INTERFACES + name))
        .flatMap(this::lower)
        .distinct()
        .toList();
  }

  /**
   * Returns a bond's members by link state. The bond stays up, and its port active, as long as one
   * member has a link.
   */
  PortLink.@Nullable Bond bond() {
    var up = new ArrayList<String>();
    var down = new ArrayList<String>();
    var standby = new ArrayList<String>();
    for (String folder : physicalInterfaces()) {
      if (files.exists(folder + MII_STATUS)) {
        String member = folder.substring(INTERFACES.length());
        boolean isBackup = files.text(folder + "/bonding_slave/state").orElse("").equals("backup");
        // Under LACP, a backup is a member that the switch has left out of the aggregate.
        boolean usesLacp =
            files.text(folder + "/master/bonding/mode").orElse("").startsWith("802.3ad");
        boolean isDown = isDown(folder) || (isBackup && usesLacp);
        (isDown ? down : up).add(member);
        if (!isDown && isBackup) {
          standby.add(member);
        }
      }
    }
    return up.isEmpty() && down.isEmpty() ? null : new PortLink.Bond(up, down, standby);
  }

  /**
   * Whether a member is down. It also reads operstate, since a bond without link monitoring reports
   * every member as up.
   */
  private boolean isDown(String member) {
    return Stream.of(MII_STATUS, "/operstate")
        .flatMap(file -> files.text(member + file).stream())
        .anyMatch(state -> state.endsWith("down"));
  }

  /** Returns the interfaces under a VLAN or a bond, or the interface itself if it is neither. */
  private Stream<String> lower(String folder) {
    List<String> below =
        files.list(folder).stream()
            .filter(name -> name.startsWith("lower_"))
            .map(name -> INTERFACES + name.substring("lower_".length()))
            .toList();
    return below.isEmpty() ? Stream.of(folder) : below.stream();
  }
}

package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Card.Obstacle.Kind;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.ffm.linux.FlowControl;
import io.rdmabench.runner.ffm.linux.RoutingRules;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one RDMA device: through libibverbs where that can open it, and else from sysfs. */
public record DeviceReader(SystemFiles files, String name) {
  public static final String VERBS_MODULE = "ib_uverbs";
  private static final Set<Integer> SOFTWARE_VENDORS = Set.of(0xffffff, 0x626d74); // rxe, siw

  private static final Pattern REJECTED_ABI =
      Pattern.compile(
          "Driver (?<provider>\\S+) does not support the kernel ABI of (?<kernel>\\d+) \\(supports"
              + " (?<min>\\d+) to (?<max>\\d+)\\) for device \\S*/(?<device>\\S+)");

  public List<Port> fromVerbs(VerbsDevice device, @Nullable Pci pci) {
    VerbsDevice.DeviceAttr attributes = device.queryDevice();
    return IntStream.rangeClosed(1, attributes.ports())
        .mapToObj(number -> fromVerbs(device, attributes, pci, number))
        .toList();
  }

  private Port fromVerbs(
      VerbsDevice device, VerbsDevice.DeviceAttr attributes, @Nullable Pci pci, int number) {
    VerbsDevice.PortAttr port = device.queryPort(number);
    var sysfs = new SysfsPort(files, name, number);
    Port.LinkLayer layer = sysfs.linkLayer().isSupported() ? port.linkLayer() : sysfs.linkLayer();
    var card =
        new Card(
            mellanoxModel().orElse("%x:%x".formatted(attributes.vendorId(), attributes.partId())),
            text("board_id").orElse(null),
            systemImageGuid().orElse(null),
            attributes.firmware().isBlank() ? null : attributes.firmware(),
            driver().orElse(null),
            SOFTWARE_VENDORS.contains(attributes.vendorId()) || isVirtual(),
            attributes.iwarp(),
            pci,
            new Card.Limits(
                port.maxMessageBytes(),
                (int) attributes.limits().queuePairs(),
                attributes.maxQpWr() == Integer.MAX_VALUE ? 0 : attributes.maxQpWr(),
                attributes.maxOutstandingReads(),
                attributes.atomics(),
                attributes.sharedReceiveQueues()),
            unsupported(layer).orElse(null));
    List<VerbsDevice.GidEntry> gids = device.queryGids(number);
    List<IpAddress> addresses =
        layer == Port.LinkLayer.InfiniBand
            ? PortAddresses.onInterfaces(new PortInterfaces(files, name, number).deviceInterfaces())
            : attributes.iwarp()
                ? PortAddresses.onInterfacesOf(gids)
                : PortAddresses.matching(gids);
    return port(
        sysfs,
        card,
        new PortProperties(
            port.state(),
            layer,
            LinkCodes.lanes(port.activeWidth()).orElse(null),
            LinkCodes.speed(port.activeSpeed()).orElse(null),
            LinkCodes.supportedSpeed(port.capFlags(), port.capFlags2()).orElse(null),
            port.mtuBytes(),
            port.lid(),
            gids.stream().map(VerbsDevice.GidEntry::gid).toList(),
            addresses,
            device.queryPkeys(number),
            layer == Port.LinkLayer.InfiniBand && port.needsGrh()));
  }

  public List<Port> fromSysfs(Card.@Nullable Obstacle obstacle, @Nullable Pci pci) {
    var bus = new PciBus(files);
    List<SysfsPort> ports = SysfsPort.allOf(files, name);
    var card =
        new Card(
            mellanoxModel().or(() -> bus.idOf(name)).or(() -> text("hca_type")).orElse(family()),
            text("board_id").orElse(null),
            systemImageGuid().orElse(null),
            text("fw_ver").orElse(null),
            driver().orElse(null),
            isVirtual(),
            ports.stream().anyMatch(SysfsPort::isIwarp),
            pci,
            null,
            ports.stream()
                .findFirst()
                .flatMap(port -> unsupported(port.linkLayer()))
                .orElse(obstacle));
    return ports.stream().map(port -> port(port, card, port.properties())).toList();
  }

  /** Returns the missing kernel module or device file, if any, that keeps verbs from working. */
  public Optional<Card.Obstacle> kernelObstacle(Map<String, Boolean> modules) {
    if (!modules.getOrDefault(VERBS_MODULE, true)) {
      return Optional.of(new Card.Obstacle(Kind.Module, VERBS_MODULE));
    }
    // Few recorded hosts include /dev, so a file counts as missing only if /dev/null is there.
    return verbsNode()
        .filter(node -> files.exists("dev/null") && !files.exists("dev/infiniband/" + node))
        .map(node -> new Card.Obstacle(Kind.DeviceFile, "/dev/infiniband/" + node));
  }

  /**
   * Returns the name of the device's file, such as uverbs0, if the kernel offers it to programs.
   */
  Optional<String> verbsNode() {
    String nodes = "sys/class/infiniband_verbs/";
    return files.list(nodes).stream()
        .filter(node -> files.text(nodes + node + "/ibdev").orElse("").equals(name))
        .findFirst();
  }

  /**
   * Returns why libibverbs does not list the device.
   *
   * @param warnings what it printed, which is the only place where it names the ABIs that it takes
   */
  public Card.Obstacle providerObstacle(String warnings) {
    Matcher abi = REJECTED_ABI.matcher(warnings);
    while (abi.find()) {
      if (abi.group("device").equals(name)) {
        String min = abi.group("min");
        String max = abi.group("max");
        return new Card.Obstacle(
            Kind.ProviderAbi,
            "the kernel's driver has ABI version %s, and the provider %s takes only %s"
                .formatted(
                    abi.group("kernel"),
                    abi.group("provider"),
                    min.equals(max) ? min : min + " to " + max));
      }
    }
    return new Card.Obstacle(Kind.Provider, provider());
  }

  private static Optional<Card.Obstacle> unsupported(Port.LinkLayer layer) {
    return layer.isSupported()
        ? Optional.empty()
        : Optional.of(new Card.Obstacle(Kind.Unsupported, layer.name()));
  }

  /** Returns the file name pattern of rdma-core's provider for this device's driver. */
  private String provider() {
    String driver = driver().orElse(family());
    return "lib"
        + switch (driver) {
          case "rdma_rxe" -> "rxe";
          case "bnxt_en" -> "bnxt_re";
          case "ice", "i40e", "idpf" -> "irdma";
          case "hfi1" -> "hfi1verbs";
          case "ib_qib" -> "ipathverbs";
          case "qede" -> "qedr";
          case "hns3" -> "hns";
          default -> driver.replaceFirst("^ib_|_core$", "");
        }
        + "-rdmav*.so";
  }

  private Port port(SysfsPort sysfs, Card card, PortProperties properties) {
    int number = sysfs.number();
    var interfaces = new PortInterfaces(files, name, number);
    Optional<String> networkInterface = interfaces.ethernet();
    Optional<String> liveInterface = networkInterface.filter(_ -> files.isLive());
    boolean infiniBand = properties.linkLayer() == Port.LinkLayer.InfiniBand;
    boolean trained = infiniBand && properties.dataRateGbps().isPresent();
    var link =
        new PortLink(
            sysfs.physicalState(),
            trained ? properties.lanes() : null,
            trained ? properties.speed() : null,
            infiniBand ? properties.supportedSpeed() : null,
            networkInterface.orElse(null),
            liveInterface.flatMap(FlowControl::pause).orElse(null),
            liveInterface.flatMap(FlowControl::pfcPriorities).orElse(null),
            interfaces.bond(),
            infiniBand && files.isLive() ? properties.portGuid().orElse(null) : null,
            List.of());
    boolean ethernetUp = !infiniBand && properties.state() != Port.State.Down;
    Optional<Double> ethernetGbps = ethernetUp ? interfaces.ethernetGbps() : Optional.empty();
    return new Port(
        name,
        number,
        properties.state(),
        properties.linkLayer(),
        ethernetGbps.or(properties::dataRateGbps).orElse(null),
        properties.mtuBytes(),
        properties.lid(),
        properties.gids(),
        properties.addresses(),
        properties.partitionKeys(),
        card,
        link,
        CounterTracker.beginRun(files, name, number).map(Counters::withoutZeros).orElse(null),
        /* role= */ null,
        properties.needsGrh(),
        !infiniBand
            && new ArpSettings(files)
                .areUnrestricted(properties.addresses(), RoutingRules::sources));
  }

  private Optional<String> systemImageGuid() {
    return text("sys_image_guid").filter(guid -> !guid.matches("[0:]+"));
  }

  private Optional<String> driver() {
    return new PciBus(files).driverOf(name).or(() -> text("parent").map(_ -> "rdma_rxe"));
  }

  /** Returns a Mellanox card's hca_type. Other vendors use one text for all their models. */
  private Optional<String> mellanoxModel() {
    return text("hca_type").filter(type -> type.matches("MT[0-9]+"));
  }

  /** Returns the device name without its number, which by default is the driver's name. */
  private String family() {
    return name.replaceFirst("(_bond)?_?[0-9]+$", "");
  }

  private boolean isVirtual() {
    return text("parent").isPresent()
        || files
            .resolved(SystemFiles.RDMA_DEVICES + name)
            .filter(path -> path.toString().contains("/devices/virtual/"))
            .isPresent();
  }

  private Optional<String> text(String file) {
    return files
        .head(SystemFiles.RDMA_DEVICES + name + "/" + file, 256)
        .filter(text -> !text.isEmpty());
  }
}

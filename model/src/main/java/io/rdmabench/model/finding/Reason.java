package io.rdmabench.model.finding;

import static io.rdmabench.model.finding.Impact.error;
import static io.rdmabench.model.finding.Impact.failure;
import static io.rdmabench.model.finding.Impact.info;
import static io.rdmabench.model.finding.Impact.warning;
import static io.rdmabench.model.finding.Symptom.ANY;
import static io.rdmabench.model.finding.Symptom.ANY_ON_GPU;
import static io.rdmabench.model.finding.Symptom.FAILED_TRANSFER;
import static io.rdmabench.model.finding.Symptom.HIGH_EVENT_LATENCY;
import static io.rdmabench.model.finding.Symptom.LOW_BANDWIDTH;
import static io.rdmabench.model.finding.Symptom.MISSED_BANDWIDTH_EXPECTATION;
import static io.rdmabench.model.finding.Symptom.SLOWNESS;
import static io.rdmabench.model.finding.Symptom.SLOWNESS_ON_GPU;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.workload.Settings;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;

/**
 * The catalogue of findings. An entry gives a reason's {@link Impact}, its meaning and its usual
 * remedy, the last two in Markdown. {@code make generate} writes docs/reference/reasons.md from the
 * entries.
 *
 * <p>To add a finding, add an entry anywhere below, and call {@link #about} from its rule. The
 * names are public, so never change or remove one.
 */
public enum Reason {
  NodeNotReady(failure(10), "A chosen node is not Ready.", "See `kubectl describe node`."),
  ResourceMissing(
      failure(20),
      "A chosen node's RDMA resource has unhealthy units or none at all, or it has no healthy GPU.",
      "Check its RDMA cards and its device plugin's pod."),
  PortDown(
      failure(30).inNode(),
      "A rail's port is not active, or went down; a port waits for a subnet manager; or a host has"
          + " no active port of its main kind.",
      "Check its cable and its switch port, or choose an active port."),
  LinkFlap(
      failure(40).inNode().mayCause(ANY, 10),
      "A port lost its link during the run.",
      "Clean, reseat or replace its cable or transceiver. If the errors stay, try another switch"
          + " port."),
  BadCable(
      failure(50).inNode().mayCause(ANY, 40),
      "A port's own cable had ten or more errors, at over ten times the allowed bit error rate.",
      "Clean, reseat or replace its cable or transceiver. If the errors stay, try another switch"
          + " port."),
  RailMissing(
      failure(60).inNode().comparingHosts(),
      "A node has no port for a rail that others have.",
      "Check `lspci` and the kernel log for a card that has gone. If the nodes are meant to differ,"
          + " declare the rails or test them apart."),
  AddressMissing(
      failure(70).inNode(),
      "A RoCE port lacks the kind of address that its peers have.",
      "Give its interface an address like theirs."),
  LinkRateLow(
      failure(80).inNode().comparingHosts().mayCause(LOW_BANDWIDTH, 20),
      "A link is slower or narrower than its rail declares or than comparable ports are, or a bond"
          + " has fewer working members than comparable bonds.",
      "Reseat or replace its cable, and check the speed of its switch port."),
  LinkDegraded(
      failure(82),
      "A switch's link is narrower or slower than both of its ends allow, or than nearly all others"
          + " of its kind.",
      "Reseat or replace its cable, and check that both ports are set to the full width and"
          + " speed."),
  LinkNotActive(
      failure(83),
      "A switch's link is up and not Active, so it carries no data.",
      "Check that a subnet manager runs (`sminfo`), and read its log for that port."),
  CableErrors(
      failure(84),
      "Between two readings of a switch's counters, a cable lost its link, or had ten or more"
          + " errors at over ten times the allowed bit error rate.",
      "Clean, reseat or replace that cable or its transceivers. If the errors stay, try another"
          + " switch port."),
  CableMisplaced(
      failure(85),
      "A cable is not in the port that the cabling plan gives, or two are swapped.",
      "Move it, or correct the plan."),
  CableMissing(
      failure(86),
      "A cable of the cabling plan has no link.",
      "Check that it is plugged in and that both of its ends are on, or correct the plan."),
  MtuTooSmall(
      failure(90).inNode().comparingHosts(),
      "A port's MTU is below the one that its rail declares.",
      "Raise the MTU along its way. On Ethernet, that is on its interface and its switch port. On"
          + " InfiniBand, the subnet manager sets it. On a virtual function, raise that of its"
          + " physical function first."),
  PartitionMissing(
      failure(100),
      "A port is not in its rail's partition.",
      "Add the port to the partition in the subnet manager, or correct `partitionKey`."),
  PayloadCorrupt(
      failure(110).inNode().reports(FAILED_TRANSFER),
      "The bytes that arrived were not the bytes sent.",
      "Take the hosts out of service, and check their memory, cards and PCIe links."),
  Unreachable(
      failure(120).inNode().reports(FAILED_TRANSFER),
      "RDMA packets got no answer, though the peer's runner was alive.",
      "Check that both links are up, and that no switch on the way has a smaller MTU. On RoCE,"
          + " check the GIDs, the routes, and filters on UDP port 4791. On InfiniBand, check that"
          + " both ports are in one subnet and one partition, and that one of them is a full"
          + " member."),
  Stalled(
      failure(130).inNode().reports(FAILED_TRANSFER),
      "A device neither completed nor failed its work.",
      "Read the kernel log for driver or firmware errors. On Ethernet, look for a storm of pause"
          + " frames. On InfiniBand, look for a switch port that gives no credits."),
  CompletionError(
      failure(140).inNode().reports(FAILED_TRANSFER),
      "A device failed a work request.",
      "Read the kernel log, and look up the completion's status."),
  SlowNode(
      failure(150).inNode().reports(SLOWNESS),
      "All the ports of a node are slow.",
      "Look at the host, not its cables: BIOS power settings, IOMMU and PCIe settings, memory, and"
          + " other load."),
  SlowPort(
      failure(160).inNode().reports(SLOWNESS),
      "A port is slow on its own, with peers that are fast with others.",
      "Check its cable or transceiver, its switch port and its PCIe link. Swap the cable with a"
          + " good port's to see which of them the fault follows."),
  Intermittent(
      failure(165).inNode().reports(SLOWNESS),
      "A port, or a pair, is slow in some readings and fine in others, or stalls within each.",
      "Look for a cable or transceiver that retrains, a card that runs hot, and bursts of pause"
          + " frames. Swap the cable with a good port's to see whether the fault follows it."),
  SlowedDown(
      failure(167).inNode().reports(SLOWNESS),
      "A port was slow in passes of a burn-in in which its peers did well with others.",
      "Check its temperature and the airflow around it, then its cable or transceiver. A short"
          + " retest may be good, so confirm a repair with another burn-in."),
  SlowGroup(
      failure(170).reports(SLOWNESS),
      "A topology group is slow.",
      "Check its switch and that switch's uplinks for errors, for links that are down, and for"
          + " settings that differ from the others'."),
  SlowRail(
      failure(180).reports(SLOWNESS),
      "A whole rail is slow.",
      "Look at what this rail's ports share: its switches and their settings, and the slot that its"
          + " cards sit in."),
  SlowPath(
      failure(190).reports(SLOWNESS),
      "A pair, or one of its paths, is slow on its own, and neither end is shown to be at fault.",
      "Check the switches and the links between them."),
  SlowPasses(
      failure(195).reports(SLOWNESS),
      "Pairs were slow in some passes of a burn-in, and no one port is shown to be at fault.",
      "Look at what they share at that time: the logs and temperatures of the switches, the"
          + " cooling of the room, and other traffic."),
  SlowFabric(
      failure(200).reports(SLOWNESS),
      "The good pairs are below 85% of the ceiling even on their own, so there is no single"
          + " culprit.",
      "Look at what all the pairs share: MTU, flow control and congestion settings, PCIe slots,"
          + " BIOS and firmware."),
  TcpUnreachable(
      failure(202).reports(FAILED_TRANSFER),
      "A TCP test could not connect, or its data stopped arriving. That shows no fault in"
          + " hardware.",
      "Let TCP ports 18521 to 18648 through the firewalls between the ports' addresses. Check"
          + " the routes, and that no switch on the way has a smaller MTU than the interfaces."),
  SlowTcp(
      failure(204).reports(SLOWNESS),
      "A port, a node or a pair is slower over TCP than comparable ones. That shows no fault in"
          + " hardware.",
      "Compare its IP settings with a fast one's: the MTU (`ip link`), the offloads (`ethtool"
          + " -k`), the CPUs that take its interrupts, and the other load on those CPUs. On"
          + " InfiniBand, compare the IPoIB mode in `/sys/class/net/*/mode` too."),
  RdmaModuleMissing(
      failure(210).inNode(),
      "A client's kernel lacks what a storage protocol needs for RDMA.",
      "Install the package or module that the finding names."),
  NotOnRdma(
      failure(220),
      "Storage traffic went over TCP, or did not cross an RDMA port.",
      "Mount with the RDMA transport, and check that the server offers it."),
  StorageUnreachable(
      failure(230),
      "A storage server did not answer over RDMA.",
      "Run `rdmabench inspect` on the server, and check its address and port."),
  StorageHung(
      failure(240),
      "A mount or its I/O made no progress until its deadline.",
      "Read the kernel logs of client and server."),
  StorageIoError(
      failure(250),
      "A read or write of the storage failed.",
      "Read the kernel logs of client and server."),
  SlowStorageClient(
      failure(260).inNode(),
      "A client gets under a quarter of what another does from the same storage, twice.",
      "Run a verbs test on it, and compare its CPU load and mount options with the other's."),
  BelowExpectation(
      failure(270).reports(SLOWNESS),
      "An `expect` was missed.",
      "Start with its likely causes, and check that the threshold suits the cards and settings."),
  AboveErrorMark(
      failure(275).inNode(),
      "A port counted more errors than `maxErrors` allows, or lost more than `maxLoss`.",
      "Check its cable, then the error and drop counters of the switches on its way."),
  BelowBaseline(
      failure(280),
      "A result is lower than in the baseline, beyond the tolerance.",
      "`rdmabench compare` shows what changed on those hosts."),

  InvalidSpec(
      error(10),
      "The spec cannot be run.",
      "Correct the spec, and run it again with `kubectl replace --force -f FILE`."),
  UnknownNode(
      error(20),
      "A named node does not exist.",
      "Correct the name; `kubectl get nodes` lists them all."),
  NoNodes(
      error(30),
      "No node matches, or none offers the resource.",
      "Install an RDMA device plugin, and name its resource in the chart's `runner.resourceName` or"
          + " in the rail's `resourceName`."),
  TooFewNodes(
      error(40),
      "There are fewer nodes than `minCount`, or than the pattern needs.",
      "Select more nodes (`Incast` needs three), see the findings for any that were left out, or"
          + " use pattern `Loopback`."),
  PlanTooLarge(
      error(50),
      "The run would store more measurements than the limit.",
      "Use a smaller pattern, fewer sizes or fewer nodes."),
  GroupUnknown(
      error(60),
      "A node lacks the `topologyLabel`.",
      "Label those nodes, or correct `nodes.topologyLabel`."),
  ImageNotPulled(
      error(70),
      "A runner could not get its image.",
      "Push the images (`make push`), and check the chart's `image.registry` and"
          + " `image.pullSecrets`."),
  RunnerNotScheduled(
      error(80),
      "A runner's pod cannot go to its node.",
      "Free the resource that it lacks, or lower the chart's `runner.resources`. For a taint, add"
          + " it to `nodes.tolerations`."),
  HostUnreachable(
      error(85),
      "`ssh` or `srun` could not run a command on a host. The finding quotes it.",
      "Make `ssh HOST true` succeed without a question."),
  RunnerNotStarted(
      error(90),
      "A runner could not be started, or did not become ready in time.",
      "Read the events in the chart's namespace. On a slow node, raise the chart's"
          + " `runner.startTimeout`."),
  RunnerLost(
      error(100),
      "A runner died or fell silent.",
      "Check whether that node went down, ran out of memory or ended the runner, and run again."),
  NoDevice(
      error(110),
      "No RDMA device was found, or none can be opened.",
      "Check that `ibv_devices` lists a device there, and that the `ib_uverbs` module is loaded."),
  UnknownDevice(
      error(120),
      "No port matches a rail. The finding lists the ports of one node.",
      "Name one of those, or leave the choice out."),
  RailUnclear(
      error(130),
      "Only one node has a port on a rail, or most links of a rail are slower than its fastest, or"
          + " all are far below their cards.",
      "Check their cables and switch ports. If that rate is meant, declare every rail, with that"
          + " rate as its `linkRate`."),
  NoUsableGid(
      error(140),
      "A port has no GID that the runner can send from, and needs one.",
      "Give the interface an IP address. In a pod, use the host's network (`runner.hostNetwork` in"
          + " the chart), or give the rail an `attachment`."),
  LockedMemoryTooLow(
      error(150),
      "A test needs more locked memory than the runner may have.",
      "Raise the limit, or use smaller messages or fewer queue pairs. Outside a pod, run `ulimit -l"
          + " unlimited`, or set `memlock` in `/etc/security/limits.conf`. In a pod, grant"
          + " `IPC_LOCK`."),
  TooFewCpus(
      error(155),
      "A runner is confined to fewer CPUs than it has threads that poll, so its ports would read"
          + " low.",
      "Give it a CPU for each thread of each port. Outside a pod, widen its CPU set, as Slurm's"
          + " `--exclusive` does. In a pod, raise the CPUs of the chart's `runner.resources`."),
  ResourcesExhausted(
      error(160),
      "A test needs more queue pairs, or other resources, than a device has left.",
      "Use fewer queue pairs and threads, or wait for that job. `rdmabench resources` shows who"
          + " holds them."),
  NotSupported(
      error(170),
      "A card cannot do what a test asks, or the fabric is of an unsupported kind.",
      "Change that in the test, or leave the test out."),
  SetupFailed(
      error(180),
      "A verbs resource could not be allocated, or a setting was refused.",
      "The finding names the call and its likely cause."),
  PeerLost(
      error(190),
      "The peer's runner did not answer over TCP, or went away.",
      "Check that host, its firewall and the token."),
  Aborted(
      error(200), "A measurement was stopped, or the operator could not go on.", "Run it again."),
  TimedOut(
      error(210),
      "The run reached its `timeout`.",
      "Raise `timeout` or leave it out, or measure less. What was measured is kept."),
  StorageAccessDenied(
      error(220),
      "A storage server refused the login or the mount.",
      "Check the export, the Secret and the target's list of clients."),
  StorageFull(
      error(230), "There is no room for a storage test's files.", "Lower `size`, or make room."),
  OverwriteRefused(
      error(240),
      "A block device was not written, since it is in use, may hold data or is not the one named.",
      "Name the device as the finding says, or only read it."),
  StorageSetupFailed(
      error(250), "A storage target could not be set up.", "The finding quotes the reason."),
  StorageLeftBehind(
      error(260),
      "A directory, mount or session that a test made could not be removed.",
      "Run the test on that node again, which removes it first."),
  RdmaUnproved(
      error(270),
      "It cannot be shown which transport carried a storage test.",
      "Measure from a host other than the server, where the RDMA ports' counters can be read."),
  NoCeiling(
      error(280),
      "A threshold is a share of a ceiling, and the link has none; or a result is low against a"
          + " perftest server, whose link is unknown.",
      "Write the threshold as a bandwidth, like `10Gb/s`."),
  AboveLinkRate(
      error(290),
      "A result is above what its link can carry, so the traffic did not cross that link.",
      "Check that the two ends are different hosts, and that the port reports its true rate."),
  NotRetested(
      error(300),
      "No experiment could settle a low reading, or show what a port can do alone.",
      "Run those pairs again."),
  StorageClientsDiffer(
      error(310),
      "A few clients of a storage test are far faster than the others. The others may be slow, or"
          + " the few may have a cache or a better path, so no node is blamed.",
      "Compare the two kinds. If they are meant to differ, give each a test of its own with"
          + " `clients`."),
  LowBesideForeignTraffic(
      error(320),
      "A figure was low while its ports carried other traffic, so no part is blamed.",
      "Run it again when those ports are quiet."),
  ErrorsUnchecked(
      error(325),
      "A counter that `maxErrors` or `maxLoss` needs cannot be read, or an error counter of a"
          + " burn-in is saturated or was reset.",
      "Clear a saturated counter (`perfquery -R` on InfiniBand), let nothing reset it meanwhile,"
          + " and run again. Where a port has no such counter, leave that limit out."),
  NotMeasured(
      error(330),
      "A part of a test gave no measurement.",
      "Run it again, and read the runners' logs meanwhile."),
  NotCovered(
      error(340),
      "A node or a port that the run is meant to cover was not measured.",
      "Fix what the message names, or declare the rails and nodes that you mean."),
  SubnetNotSeen(
      error(345),
      "`rdmabench topology` saw no switch, or only a part of a subnet.",
      "Run it as root on a host with a physical InfiniBand port, or give it a dump from the subnet"
          + " manager's host with `--from`."),
  BaselineUnusable(
      error(350),
      "The baseline is missing or unfinished, or has nothing in common with the run.",
      "Name a finished benchmark, or for `rdmabench run` a saved report, that has the same tests on"
          + " these nodes. Or do without a baseline."),

  SpecMayMislead(
      warning(8),
      "A test's name says something that its fields do not, or its `minBandwidth` is above the"
          + " `linkRate`.",
      "Set the field that the finding names. `rdmabench validate` shows what a test will do."),
  NodeBusy(
      warning(10),
      "A node was skipped, since a job holds its GPUs or RDMA.",
      "Set `nodes.whenBusy` to `Wait`, or to `Run` if that job may be slowed."),
  NodeCordoned(
      warning(20),
      "A cordoned node was skipped.",
      "To test it all the same, list it in `nodes.names`."),
  NodeWithoutResource(
      warning(30),
      "A node that may be meant for the run lacks the RDMA or GPU resource, and was not tested.",
      "If it should have RDMA, check its cards and its device plugin. With a selector, such a node"
          + " fails the run."),
  DeviceUnreadable(
      warning(40),
      "A device cannot be read or opened, and was not tested.",
      "Check the permissions of `/dev/infiniband`, and the kernel log."),
  ModuleMissing(
      warning(50),
      "`ib_uverbs` or `rdma_ucm` is not loaded.",
      "Load it with `modprobe`, and at boot."),
  DeviceFileMissing(
      warning(60),
      "A device has no file in `/dev/infiniband`.",
      "Check that udev or devtmpfs runs. Outside a pod, a container needs `/dev/infiniband` passed"
          + " in. In a pod, a device plugin must grant the device."),
  ProviderMissing(
      warning(70),
      "libibverbs, or its provider for a device, is missing.",
      "Use an rdma-core that has it. Outside a pod, install a newer one, or on Debian and Ubuntu"
          + " `ibverbs-providers`. In a pod, set the chart's `runner.hostVerbs`."),
  ProviderMismatch(
      warning(72),
      "A device's provider is installed, and rejects the ABI version of the kernel's driver.",
      "Use the provider that came with that driver. Outside a pod, install the card maker's"
          + " library, or go back to the kernel's own driver. In a pod, set the chart's"
          + " `runner.hostVerbs`, which brings in the host's libraries."),
  DeviceUnsupported(
      warning(74),
      "A device is not InfiniBand, RoCE or iWARP, but EFA or usNIC for example.",
      "Measure it with libfabric's `fabtests`. If other ports are meant, declare the rails."),
  AdapterWithoutDevice(
      warning(80),
      "An RDMA adapter, or one of the same model as one that has a device, is on the PCI bus with"
          + " no RDMA device.",
      "Unless it is passed to a virtual machine, load its driver, and read the kernel log for why"
          + " that failed."),
  PcieLinkDowngraded(
      warning(90).mayCause(SLOWNESS, 30),
      "A PCIe link between a card and its root port has trained below its ability.",
      "Reseat the card and any riser, and check the slot's speed and bifurcation in the BIOS."
          + " `lspci -vv` shows the link as `LnkSta`."),
  PcieSlotTooSmall(
      warning(100).mayCause(LOW_BANDWIDTH, 80),
      "A card's PCIe path carries less than its active ports.",
      "Expect no more from all its ports together. For more, spread the ports over several cards."),
  PcieErrors(
      warning(110).mayCause(ANY, 160),
      "PCIe errors were counted during a measurement.",
      "Reseat the card and any riser. The kernel log names the device that saw them."),
  KernelError(
      warning(120).mayCause(ANY, 70),
      "An error of an RDMA driver, PCIe, the IOMMU, a GPU or storage over RDMA was logged during"
          + " the run.",
      "Read `dmesg` there."),
  LinkErrors(
      warning(130).mayCause(ANY, 170),
      "A port had a few errors on its cable, or received damaged packets.",
      "Check its own cable, then the error counters of the switches on the way."),
  OpticalPowerLow(
      warning(135).mayCause(ANY, 45),
      "A lane that a port uses receives less light than its module's own lower limit.",
      "Clean both ends of the fibre, and check it for sharp bends. If the power stays low, replace"
          + " the fibre, and then the module at its far end."),
  PacketLoss(
      warning(140).mayCause(ANY, 50),
      "Packets were lost, in a measurement that sent them again or in one that failed.",
      "The fault is on what the lossy pairs share, so look for drops on its switch ports. On RoCE,"
          + " check PFC and ECN from end to end."),
  ForeignTraffic(
      warning(150),
      "A port carried other programs' traffic during a measurement.",
      "Stop that job, storage or TCP traffic, and run again. `rdmabench resources` shows who uses"
          + " the card for RDMA. On a virtual function, the traffic may be another tenant's."),
  PortInactive(
      warning(160),
      "A port has no link, and may be a spare.",
      "If it should be in use, check its cable and its switch port."),
  PortWithoutGid(
      warning(170),
      "An active RoCE port has no GID of a routable address.",
      "Give its interface an IP address."),
  LinkRateDiffers(
      warning(180),
      "A port is slower than the fastest comparable port of its host, though not slower than their"
          + " median.",
      "Unless that is meant, check its cable and its switch port's speed."),
  LinkBelowCard(
      warning(190).mayCause(MISSED_BANDWIDTH_EXPECTATION, 100),
      "An InfiniBand link is of an older generation than its card, or has one lane.",
      "Check that its cable and switch port are made for the card."),
  LinkSlower(
      warning(191),
      "A switch's link is narrower or slower than others, or than its ends allow, and that may be"
          + " meant.",
      "Unless that is meant, check the type of its cable and the settings of both ports."),
  UplinkMissing(
      warning(192),
      "A switch has fewer cables to other switches than like switches have, or has them to the"
          + " wrong ones.",
      "Unless that is meant, check the cables of those ports, and that the ports are enabled."),
  CablesSwapped(
      warning(193),
      "Two ports of hosts are each on the leaf of the other's rail.",
      "Exchange the two cables. Until then, their traffic within a rail crosses the spine."),
  WrongRail(
      warning(194),
      "A host's port is on a leaf of another rail.",
      "Move its cable to the leaf of its rail. Until then, its traffic within the rail crosses the"
          + " spine."),
  HostPortMissing(
      warning(195),
      "The switches see fewer ports of a host than of others like it.",
      "Check the cable and the switch port, and run `rdmabench inspect` on the host."),
  SwitchErrorsRising(
      warning(135),
      "A few errors were counted on a switch's link between two readings, or damaged packets"
          + " arrived over it.",
      "Clean and reseat that cable. `rdmabench topology --interval 60s` shows whether they go on."),
  SwitchPortErrors(
      warning(196),
      "A switch's link has large error counts of unknown age.",
      "Clear its counters with `perfquery -R`. If they rise again, clean, reseat or replace that"
          + " cable."),
  NodeSilent(
      warning(197),
      "A switch port has a link, and the node at its other end did not answer.",
      "Check that node: it may be starting, have hung, or ask for a management key."),
  CableUnplanned(
      warning(198),
      "A cable is not in the cabling plan, which covers its switch.",
      "Remove it, or add it to the plan."),
  CableUnverified(
      warning(198),
      "A planned port has an adapter that gives no host name, so it may or may not be the planned"
          + " one.",
      "Run `rdma-ndd` on those hosts, or give the adapters' GUIDs in the plan."),
  DumpIncomplete(
      warning(199),
      "A dump holds the tool's warnings, or lacks the rates of links.",
      "Save it again. If the warnings stay, look for a node that has hung."),
  BondMemberDown(
      warning(200).mayCause(LOW_BANDWIDTH, 110),
      "A port's bond has a member with no link, or one that LACP has left out.",
      "Check the cable and the switch port of each member that is down, and that the switch has all"
          + " members in one LACP group. `/proc/net/bonding` lists them."),
  RoceV1(
      warning(210).mayCause(FAILED_TRANSFER, 120),
      "A port has only RoCE v1, or sends it to peers that send v2.",
      "Enable RoCE v2 in its driver or firmware, or keep its peers on v1 in one subnet."),
  FlowControlDiffers(
      warning(220).mayCause(LOW_BANDWIDTH, 220),
      "Pause or PFC differs between ports of a rail.",
      "Give both ends and the switches the same setting."),
  SharedSubnet(
      warning(225).mayCause(ANY, 225),
      "Several RoCE ports of a host are in one subnet, with default ARP settings and no source"
          + " routing.",
      "Give each port a subnet of its own. Or set `arp_ignore=1` and `arp_announce=2` on their"
          + " interfaces, and give each address a routing table with `ip rule add from ADDRESS`."),
  OnLoadCard(
      warning(230).mayCause(SLOWNESS, 90),
      "The card (qib, hfi1) does verbs on the CPU.",
      "Expect less of verbs and of storage on it. For MPI, use PSM or PSM2."),
  AcsEnabled(
      warning(240).mayCause(SLOWNESS_ON_GPU, 130),
      "A PCIe switch sends traffic between card and GPU through the CPU.",
      "On bare metal, turn ACS off in the BIOS, or with `setpci -s PORT ECAP_ACS+6.w=0` at each"
          + " boot."),
  IommuTranslates(
      warning(250).mayCause(ANY_ON_GPU, 150),
      "The IOMMU translates the DMA of a card that uses GPU memory.",
      "On x86-64, boot with `iommu=pt`, unless the GPU's maker asks for translation."),
  FarFromCard(
      warning(260).mayCause(SLOWNESS, 200),
      "Threads and buffers are on another NUMA node than the card.",
      "Widen the CPU set of the process. In a pod, the kubelet's topology manager can align it with"
          + " the card."),
  InterruptsFar(
      warning(270).mayCause(HIGH_EVENT_LATENCY, 260),
      "Hardly any of a card's interrupts go to its NUMA node.",
      "Point them at that node's CPUs in `/proc/irq/*/smp_affinity_list`, or let irqbalance do"
          + " so."),
  CpuLimited(
      warning(280).mayCause(SLOWNESS, 210),
      "The CPU quota is too small for polling.",
      "Remove the CPU limit, or raise it above a core for each thread of each port."),
  LockedMemoryLimited(
      warning(290),
      "The process may lock less than 256 MiB.",
      "Raise the limit. Outside a pod, run `ulimit -l unlimited`, or set `memlock` in"
          + " `/etc/security/limits.conf`. In a pod, grant `IPC_LOCK`."),
  ResourcesNearLimit(
      warning(300),
      "80% or more of a device's queue pairs, or other resources, are in use.",
      "See who holds them with `rdmabench resources`."),
  FirmwareDiffers(
      warning(310).mayCause(SLOWNESS, 250),
      "A card's firmware is not that of the same board elsewhere.",
      "Bring all cards of that board to one release."),
  FirmwareUnknown(
      warning(312).mayCause(ANY, 245),
      "A card that should have a firmware version reports only zeros.",
      "Read the kernel log for why its driver got no answer. Cut the host's power once, and if the"
          + " zeros stay, write the firmware again."),
  PcieSettingsDiffer(
      warning(314).mayCause(LOW_BANDWIDTH, 215),
      "A card's PCIe MaxPayload or MaxReadReq is not that of like cards.",
      "Compare `DevCtl` in `lspci -vv`. The BIOS and the kernel's `pci=pcie_bus_*` option set both,"
          + " and a tuning script may set MaxReadReq with `setpci`."),
  ModuleOptionsDiffer(
      warning(316).mayCause(SLOWNESS, 255),
      "A host loads its card's driver with other options than hosts with like cards do.",
      "Compare `/etc/modprobe.d` and the kernel's command line with theirs, and load the driver"
          + " again."),
  PastKernelError(
      warning(320),
      "An error of an RDMA driver, PCIe, the IOMMU, a GPU or storage over RDMA was logged in the"
          + " day before.",
      "Read `dmesg` there."),
  DifferentCards(
      warning(330),
      "One node's cards are of a model that no other node's rails have.",
      "If it should have the same, check `lspci` and the kernel log."),
  MtuDiffers(
      warning(340).mayCause(LOW_BANDWIDTH, 230),
      "A port's MTU is below its peers', and its pairs use the smaller.",
      "Raise the MTU along its way. On Ethernet, that is on its interface and its switch port. On"
          + " InfiniBand, the subnet manager sets it. On a virtual function, raise that of its"
          + " physical function first."),
  MessagesLost(
      warning(350),
      "On UC or UD, messages did not arrive.",
      "On UC and UD a slow receiver drops messages, as does the fabric. RC shows which."),
  LossUnseen(
      warning(360),
      "On UC, writes are counted at the sender, so a loss would go unseen.",
      "Use operation `WriteWithImmediate`, which is counted where it lands."),
  RateNotReached(
      warning(370),
      "A test did not reach its `rateLimit`.",
      "Lower `rateLimit`, or add queue pairs and threads."),
  RunnerThrottled(
      warning(380).mayCause(SLOWNESS, 60),
      "A CPU limit throttled a runner.",
      "Remove the runner's CPU limit, or allow a core for each thread of each rail."),
  RunnerPaused(
      warning(390).mayCause(SLOWNESS, 240),
      "A measuring thread was paused.",
      "Give the runner a free core for each thread of each rail."),
  GpuFarFromCard(
      warning(400).mayCause(SLOWNESS_ON_GPU, 140),
      "The GPU is on another NUMA node than the card.",
      "Leave `memory.gpu` out. If it is, no nearer GPU was visible: check that the node has all"
          + " of its GPUs."),
  VerbsLayerMissing(
      warning(410),
      "Plain RDMA to a storage server could not be measured.",
      "The finding quotes the reason."),
  RdmaNotOffered(
      warning(420),
      "A host's NFS or SMB server does not offer RDMA.",
      "The finding says what is missing."),
  SharedBottleneck(
      warning(422),
      "Parts are fast alone and slow together. None of them is at fault.",
      "Expect no more when they work at once. If the design should carry more, look at what they"
          + " share."),
  RingWaitedForLink(
      warning(423),
      "All links of an all-reduce waited for a slower one. That alone does not say which part of it"
          + " is slow.",
      "See whether another finding names one of its ports or a link on its way. If none does, it is"
          + " slow only beside the other links, or its cards are of a slower kind."),
  FasterWithOtherSettings(
      warning(424),
      "A port reaches its ceiling only with more queue pairs, or from another NUMA node.",
      "Give jobs the settings or the placement that the finding names."),
  SpineNotLoaded(
      warning(426),
      "Busy nodes were left out and their jobs share the spine, so it was not loaded or searched"
          + " for slow paths.",
      "Run again when all nodes are free."),
  BurnInStopped(
      warning(5),
      "A burn-in was cancelled or timed out. All that it had measured is kept.",
      "Only a burn-in that runs to its end can pass."),
  ErrorsUnseen(
      warning(425),
      "A card in a burn-in has error counters that cannot be read, so only its traffic was judged.",
      "Read the error and link flap counters of its switch port."),
  LowOnce(
      warning(430),
      "A pair was slow, and fine when measured again.",
      "If this recurs, look for other traffic, or for flows that collide in the fabric."),
  NotInBaseline(
      warning(440),
      "Some results have no counterpart in the baseline.",
      "Use a newer baseline. `rdmabench compare` lists what the two do not share."),

  AllToAllCarried(
      info(6),
      "This is what the ports and the fabric carried in an all-to-all.",
      "Compare it with what the design should carry."),
  AllReduceTimed(
      info(7),
      "These are the algorithm and bus bandwidth of an all-reduce, as nccl-tests defines them.",
      "Compare them with nccl-tests on one GPU for each node, as docs/tasks/nccl-tests.md"
          + " describes."),
  LatencyUnderLoad(
      info(8),
      "This is how far the tail of a latency rose beside heavy traffic, with the pause and"
          + " congestion counters.",
      "A ratio near 1 means that congestion does not spread. If it is high, look at ECN and PFC, or"
          + " give small messages a traffic class or service level of their own."),
  SpineLoaded(
      info(5),
      "This is what the fabric carried while every node sent and received at once.",
      "Compare it with what the design should carry."),
  FabricIsTheLimit(
      info(10),
      "The storage passes on all that the link, or plain RDMA, gives.",
      "Only a faster fabric would give more."),
  StorageIsTheLimit(
      info(20),
      "The storage gives less than plain RDMA to the same server.",
      "Look at the server, and try more jobs or connections."),
  LimitUnknown(
      info(30),
      "The layers that were measured do not tell the fabric from the storage.",
      "Put the server into the run, and use large blocks at depth."),
  RdmaOffered(
      info(40), "A host's NFS or SMB server offers RDMA.", "The finding says how to mount it."),
  MountTransports(
      info(50),
      "These network mounts of a host use RDMA, and these do not.",
      "To measure one and prove what carries it: `rdmabench run --directory PATH`"),
  SwitchesHidden(
      info(55),
      "A key, a virtual function or a missing right hid InfiniBand switches from a run, which"
          + " judged without them.",
      "Run as root on a physical function, with `/dev/infiniband/umad*`, or set `askSwitches:"
          + " false`."),
  NoSteadyRate(
      info(60),
      "The rate did not settle in the warm-up.",
      "Compare its worst and best intervals, and try a longer duration."),
  CannotFillLink(
      info(70),
      "The settings may be unable to fill the link, so a low figure is not compared with the"
          + " ceiling.",
      "To judge the link, measure bandwidth with messages of `64Ki` or more on several queue"
          + " pairs."),
  Congestion(
      info(80).mayCause(LOW_BANDWIDTH, 180),
      "A port that fell short of its ceiling was held back by the fabric or its peer.",
      "Look for flows that share a link between switches, and for a receiver that is slower than"
          + " its link."),
  ReceiverNotReady(
      info(90).mayCause(SLOWNESS, 190),
      "A receiver had no buffer ready, so the sender waited.",
      "Give the receiver a free core, or raise `txDepth`, which also deepens its queue."),
  CounterUnknown(
      info(100),
      "A counter is saturated, unreadable, missing or was reset, so errors there would go unseen.",
      "Read them on the switch. On a virtual function, read those of its physical function. In a"
          + " virtual machine, they may be readable on its host."),
  PastErrors(
      info(110),
      "A port has error counts of unknown age.",
      "Run a benchmark, which tells whether they still rise."),
  PastSwitchErrors(
      info(112),
      "A switch's link has small error counts of unknown age.",
      "They matter only if they rise. `rdmabench topology --interval 60s` watches for longer."),
  UnevenFabric(
      info(114),
      "Some links, switches or hosts differ from the others in a way that looks meant.",
      "Compare them with the design."),
  PlanCoverage(
      info(116),
      "This much of the fabric was compared with the cabling plan.",
      "`rdmabench topology --write-plan FILE` lists every cable."),
  DeepIdleStates(
      info(120).mayCause(SLOWNESS, 270),
      "CPUs may enter a C-state that takes over 10 µs to leave.",
      "Run `tuned-adm profile latency-performance`, or `cpupower idle-set -D 11`. In a pod, do that"
          + " on its node."),
  CpuGovernor(
      info(130).mayCause(SLOWNESS, 280),
      "The CPU governor is not `performance`.",
      "Run `cpupower frequency-set -g performance`. In a pod, do that on its node."),
  VirtualMachine(
      info(140).mayCause(SLOWNESS, 290),
      "The host is a virtual machine, which hides its real PCIe links and power settings.",
      "If it is slow, inspect its host too."),
  GpuMemoryUntested(
      info(150),
      "Nodes with GPUs were tested on host memory alone.",
      "Add a test with `memory.type`."),
  RailsFound(
      info(160), "These ports were taken as the rails.", "To choose otherwise, declare `rails`."),
  PoolsFound(
      info(165),
      "The nodes form pools with different cards, which is no fault.",
      "If they should all be alike, check `lspci` on the smaller pool."),
  PortsLeftOut(
      info(170), "These ports are on no rail.", "To test such a port, declare it in `rails`."),
  NodeWithoutRdma(
      info(180),
      "No resource identifies the nodes that have RDMA, and this node has no RDMA.",
      "If it should be tested, choose the nodes with `nodes.selector`. The chart's"
          + " `runner.nodeSelector` keeps runners off it."),
  HostNotSelected(
      info(182),
      "A host was listed, and the spec does not choose it.",
      "If it should be tested, give it the selector's labels in the host file, or remove"
          + " `spec.nodes`."),
  NotRoot(
      info(184),
      "Runners were not root, so some evidence was not read. The measurements are the same.",
      "To have the kernel log and ACS among the likely causes, run as root."),
  LoginOutput(
      info(186),
      "A host's login prints to standard output. That text was skipped.",
      "It does no harm here, but breaks `scp` and `rsync`. Print it only in interactive shells."),
  OpaquePeer(
      info(190),
      "The peer is a perftest server, of which little is known.",
      "If its link is the slower one, set a threshold with `--min-bandwidth`."),
  SoftwareDevice(
      info(200),
      "The kernel emulates the devices, so the figures are the CPU's.",
      "A software device has no ceiling; set `expect` to give it a threshold.");

  /** The order in which findings are listed. The verdict's message quotes the first. */
  public static final Comparator<Reason> BY_RANK =
      comparing((Reason reason) -> reason.impact.effect())
          .thenComparingInt(reason -> reason.impact.rank())
          .thenComparing(Reason::name);

  public static final Comparator<Finding> WORST_FIRST = comparing(Reason::of, BY_RANK);

  public static final Comparator<Reason> LIKELIEST_CAUSE_FIRST =
      comparingInt((Reason reason) -> reason.impact.causeRank()).thenComparing(BY_RANK);

  @SuppressWarnings("ImmutableEnumChecker") // A record of constants.
  final Impact impact;

  final String meaningMarkdown;
  final String remedyMarkdown;

  Reason(Impact impact, String meaningMarkdown, String remedyMarkdown) {
    this.impact = impact;
    this.meaningMarkdown = meaningMarkdown;
    this.remedyMarkdown = remedyMarkdown;
  }

  public static Reason of(Finding finding) {
    return valueOf(finding.reason());
  }

  /**
   * A report of a later release may have reasons that this one lacks, which go by their severity.
   */
  public static boolean preventsPass(Finding finding) {
    Reason known = EnumUtils.getEnum(Reason.class, finding.reason());
    return finding.severity() == Severity.Failure || (known != null && known.blocksPass());
  }

  /**
   * Whether one more low reading shows that the fault is still there, though its retest was good.
   */
  public static boolean comesAndGoes(String reason) {
    return reason.equals(Intermittent.name()) || reason.equals(SlowedDown.name());
  }

  /** Whether it rests on counts of errors, which light traffic would not raise. */
  public static boolean isFromCounters(String reason) {
    return Stream.of(LinkFlap, BadCable, AboveErrorMark).map(Reason::name).anyMatch(reason::equals);
  }

  public boolean fails() {
    return impact.effect() == Impact.Effect.FAILS;
  }

  public boolean blocksPass() {
    return impact.effect() == Impact.Effect.BLOCKS_PASS;
  }

  /** Whether it is found by comparing hosts, so that a retry on fewer hosts may miss it. */
  public boolean comparesHosts() {
    return impact.comparesHosts();
  }

  /** Whether a finding that names one node with it proves a fault in that node or in its cables. */
  public boolean provesNodeFault() {
    return impact.ofNode();
  }

  public Severity severity() {
    return impact.effect().severity;
  }

  /** The usual remedy, as plain text. */
  public String remedy() {
    return remedyMarkdown.replace("`", "");
  }

  /** Whether it reports a slow or failed measurement, whose causes are looked for on the hosts. */
  public boolean hasLikelyCauses() {
    return impact.reported() != null;
  }

  /** Whether it may cause a finding with the other reason, in a test with these settings. */
  public boolean mayExplain(Reason other, Settings test) {
    return impact.caused() != null && impact.caused().includes(other, test);
  }

  /** A finding with the usual remedy. */
  public Finding about(Subject subject, String message) {
    return about(subject, message, remedy());
  }

  /** A finding with a remedy that is more specific than the usual one. */
  public Finding about(Subject subject, String message, String remedy) {
    return new Finding(
        severity(),
        name(),
        subject.node(),
        subject.device(),
        subject.port(),
        subject.rail(),
        subject.peer(),
        subject.group(),
        subject.direction(),
        subject.test(),
        null,
        null,
        null,
        message,
        remedy,
        null,
        null);
  }
}

package io.rdmabench.model.finding;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.measurement.Problem.Cause;
import java.util.Comparator;

/** The constant reasons of findings, and what each means for the verdict. */
public enum Reason {
  NodeNotReady(Weight.FAILS),
  ResourceMissing(Weight.FAILS),
  PortDown(Weight.FAILS),
  LinkFlap(Weight.FAILS),
  BadCable(Weight.FAILS),
  RailMissing(Weight.FAILS),
  AddressMissing(Weight.FAILS),
  LinkRateLow(Weight.FAILS),
  MtuTooSmall(Weight.FAILS),
  PartitionMissing(Weight.FAILS),
  PayloadCorrupt(Weight.FAILS),
  Unreachable(Weight.FAILS),
  Stalled(Weight.FAILS),
  CompletionError(Weight.FAILS),
  SlowNode(Weight.FAILS),
  SlowPort(Weight.FAILS),
  SlowGroup(Weight.FAILS),
  SlowRail(Weight.FAILS),
  SlowPath(Weight.FAILS),
  SlowFabric(Weight.FAILS),
  RdmaModuleMissing(Weight.FAILS),
  NotOnRdma(Weight.FAILS),
  StorageUnreachable(Weight.FAILS),
  StorageHung(Weight.FAILS),
  StorageIoError(Weight.FAILS),
  SlowStorageClient(Weight.FAILS),
  BelowExpectation(Weight.FAILS),
  BelowBaseline(Weight.FAILS),

  InvalidSpec(Weight.BLOCKS),
  UnknownNode(Weight.BLOCKS),
  NoNodes(Weight.BLOCKS),
  TooFewNodes(Weight.BLOCKS),
  PlanTooLarge(Weight.BLOCKS),
  GroupUnknown(Weight.BLOCKS),
  ImageNotPulled(Weight.BLOCKS),
  RunnerNotScheduled(Weight.BLOCKS),
  RunnerNotStarted(Weight.BLOCKS),
  RunnerLost(Weight.BLOCKS),
  NoDevice(Weight.BLOCKS),
  UnknownDevice(Weight.BLOCKS),
  RailUnclear(Weight.BLOCKS),
  NoUsableGid(Weight.BLOCKS),
  LockedMemoryTooLow(Weight.BLOCKS),
  ResourcesExhausted(Weight.BLOCKS),
  NotSupported(Weight.BLOCKS),
  SetupFailed(Weight.BLOCKS),
  PeerLost(Weight.BLOCKS),
  Aborted(Weight.BLOCKS),
  TimedOut(Weight.BLOCKS),
  StorageAccessDenied(Weight.BLOCKS),
  StorageFull(Weight.BLOCKS),
  OverwriteRefused(Weight.BLOCKS),
  StorageSetupFailed(Weight.BLOCKS),
  StorageLeftBehind(Weight.BLOCKS),
  RdmaUnproved(Weight.BLOCKS),
  NoCeiling(Weight.BLOCKS),
  AboveLinkRate(Weight.BLOCKS),
  NotRetested(Weight.BLOCKS),
  StorageClientsDiffer(Weight.BLOCKS),
  LowBesideForeignTraffic(Weight.BLOCKS),
  NotMeasured(Weight.BLOCKS),
  NotCovered(Weight.BLOCKS),
  BaselineUnusable(Weight.BLOCKS),

  NodeBusy(Weight.WARNS),
  NodeCordoned(Weight.WARNS),
  NodeWithoutResource(Weight.WARNS),
  DeviceUnreadable(Weight.WARNS),
  ModuleMissing(Weight.WARNS),
  DeviceFileMissing(Weight.WARNS),
  ProviderMissing(Weight.WARNS),
  AdapterWithoutDevice(Weight.WARNS),
  PcieLinkDowngraded(Weight.WARNS),
  PcieSlotTooSmall(Weight.WARNS),
  PcieErrors(Weight.WARNS),
  KernelError(Weight.WARNS),
  LinkErrors(Weight.WARNS),
  PacketLoss(Weight.WARNS),
  ForeignTraffic(Weight.WARNS),
  PortInactive(Weight.WARNS),
  PortWithoutGid(Weight.WARNS),
  LinkRateDiffers(Weight.WARNS),
  LinkBelowCard(Weight.WARNS),
  BondMemberDown(Weight.WARNS),
  RoceV1(Weight.WARNS),
  FlowControlDiffers(Weight.WARNS),
  OnLoadCard(Weight.WARNS),
  AcsEnabled(Weight.WARNS),
  IommuTranslates(Weight.WARNS),
  FarFromCard(Weight.WARNS),
  InterruptsFar(Weight.WARNS),
  CpuLimited(Weight.WARNS),
  LockedMemoryLimited(Weight.WARNS),
  ResourcesNearLimit(Weight.WARNS),
  FirmwareDiffers(Weight.WARNS),
  PastKernelError(Weight.WARNS),
  DifferentCards(Weight.WARNS),
  MtuDiffers(Weight.WARNS),

  MessagesLost(Weight.WARNS),
  LossUnseen(Weight.WARNS),
  RateNotReached(Weight.WARNS),
  RunnerThrottled(Weight.WARNS),
  RunnerPaused(Weight.WARNS),
  GpuFarFromCard(Weight.WARNS),
  VerbsLayerMissing(Weight.WARNS),
  RdmaNotOffered(Weight.WARNS),
  LowOnce(Weight.WARNS),
  NotInBaseline(Weight.WARNS),

  FabricIsTheLimit(Weight.INFORMS),
  StorageIsTheLimit(Weight.INFORMS),
  LimitUnknown(Weight.INFORMS),
  RdmaOffered(Weight.INFORMS),
  MountTransports(Weight.INFORMS),
  NoSteadyRate(Weight.INFORMS),
  CannotFillLink(Weight.INFORMS),
  Congestion(Weight.INFORMS),
  ReceiverNotReady(Weight.INFORMS),
  CounterUnknown(Weight.INFORMS),
  PastErrors(Weight.INFORMS),
  DeepIdleStates(Weight.INFORMS),
  CpuGovernor(Weight.INFORMS),
  VirtualMachine(Weight.INFORMS),
  GpuMemoryUntested(Weight.INFORMS),
  RailsFound(Weight.INFORMS),
  PortsLeftOut(Weight.INFORMS),
  NodeWithoutRdma(Weight.INFORMS),
  OpaquePeer(Weight.INFORMS),
  SoftwareDevice(Weight.INFORMS);

  private enum Weight {
    /** Evidence against the fabric or a host. */
    FAILS,
    /** Something asked for was not measured or judged, so the run cannot pass. */
    BLOCKS,
    WARNS,
    INFORMS
  }

  /** The gravest first, and among equals, causes before their effects. */
  public static final Comparator<Finding> WORST_FIRST = comparing(Reason::of);

  private final Weight weight;

  Reason(Weight weight) {
    this.weight = weight;
  }

  public static Reason of(Finding finding) {
    return valueOf(finding.reason());
  }

  public static Reason of(Cause cause) {
    return valueOf(cause.name());
  }

  public boolean fails() {
    return weight == Weight.FAILS;
  }

  public boolean blocksPass() {
    return weight == Weight.BLOCKS;
  }

  public Severity severity() {
    return switch (weight) {
      case FAILS -> Severity.Failure;
      case BLOCKS, WARNS -> Severity.Warning;
      case INFORMS -> Severity.Info;
    };
  }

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
        message,
        remedy,
        null);
  }
}

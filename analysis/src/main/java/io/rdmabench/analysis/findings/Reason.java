package io.rdmabench.analysis.findings;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Finding.Severity;
import io.rdmabench.crds.report.Problem.Cause;
import java.util.Comparator;

/** The constant reasons of findings, and what each means for the verdict. */
public enum Reason {
  NodeNotReady(Weight.FAILS),
  ResourceMissing(Weight.FAILS),
  PortDown(Weight.FAILS),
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
  BelowExpectation(Weight.FAILS),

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
  NotSupported(Weight.BLOCKS),
  SetupFailed(Weight.BLOCKS),
  PeerLost(Weight.BLOCKS),
  Aborted(Weight.BLOCKS),
  TimedOut(Weight.BLOCKS),
  NoCeiling(Weight.BLOCKS),
  NotRetested(Weight.BLOCKS),
  NotMeasured(Weight.BLOCKS),

  NodeBusy(Weight.WARNS),
  NodeCordoned(Weight.WARNS),
  NodeWithoutResource(Weight.WARNS),
  DeviceUnreadable(Weight.WARNS),
  DifferentCards(Weight.WARNS),
  MtuDiffers(Weight.WARNS),
  AboveLinkRate(Weight.WARNS),
  MessagesLost(Weight.WARNS),
  LossUnseen(Weight.WARNS),
  RateNotReached(Weight.WARNS),
  RunnerThrottled(Weight.WARNS),
  RunnerPaused(Weight.WARNS),
  GpuFarFromCard(Weight.WARNS),
  LowOnce(Weight.WARNS),

  NoSteadyRate(Weight.INFORMS),
  CannotFillLink(Weight.INFORMS),
  GpuMemoryUntested(Weight.INFORMS),
  RailsFound(Weight.INFORMS),
  PortsLeftOut(Weight.INFORMS),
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

  public Finding about(Subject subject, String message, String remedy) {
    Severity severity =
        switch (weight) {
          case FAILS -> Severity.Failure;
          case BLOCKS, WARNS -> Severity.Warning;
          case INFORMS -> Severity.Info;
        };
    return new Finding(
        severity,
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
        remedy);
  }
}

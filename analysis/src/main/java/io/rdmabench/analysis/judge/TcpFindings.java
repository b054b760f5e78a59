package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.List;

/**
 * Words a fault that TCP showed. A host's IP settings can cause any of them, so none blames
 * hardware.
 */
final class TcpFindings {
  private TcpFindings() {}

  static Finding of(Fault fault, Subject subject, String evidence, Investigation found) {
    Problem problem = fault.typical().problem();
    if (problem != null && problem.cause() == Problem.Cause.PayloadCorrupt) {
      return problem.reason().about(subject, evidence, problem.remedy());
    }
    Reason reason = problem == null ? Reason.SlowTcp : Reason.TcpUnreachable;
    return reason.about(subject, evidence + besideRdma(fault, subject, found));
  }

  static boolean includes(Finding finding) {
    return Reason.of(finding) == Reason.SlowTcp || Reason.of(finding) == Reason.TcpUnreachable;
  }

  /** A sentence that starts with a space. */
  private static String besideRdma(Fault fault, Subject subject, Investigation found) {
    PortPair pair = fault.typical().pair();
    boolean isOfPair = subject.peer() != null;
    List<PortId> ports = isOfPair ? List.of(pair.client(), pair.server()) : List.of(fault.port());
    boolean hasRdmaFault =
        found.faults().stream()
            .filter(each -> each.examination().isRdma())
            .anyMatch(
                each ->
                    each.scope() == Fault.Scope.FABRIC
                        || ports.stream().anyMatch(port -> involves(each, port)));
    if (hasRdmaFault) {
      return " RDMA has a fault there too, which may be the cause: mend that first.";
    }
    return ports.stream().allMatch(found::fillsLinkOverRdma)
        ? " RDMA fills the link of %s, so look at the IP settings, and not at the hardware."
            .formatted(
                isOfPair
                    ? "both ports"
                    : fault.examination().criteria().fabric().port(fault.port()).endpoint().label())
        : " This run does not show what RDMA can do there, which would tell the IP settings from"
            + " the hardware.";
  }

  private static boolean involves(Fault fault, PortId port) {
    PortPair pair = fault.typical().pair();
    return switch (fault.scope()) {
      case PORT, INTERMITTENT_PORT, SHARED_LINK -> fault.port().equals(port);
      case RAIL, GROUP, FABRIC -> fault.port().rail().equals(port.rail());
      case PATH, PAIR, INTERMITTENT_PAIR ->
          pair.client().equals(port) || pair.server().equals(port);
    };
  }
}

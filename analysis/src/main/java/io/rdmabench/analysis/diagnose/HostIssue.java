package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.Endpoint;
import java.util.Set;

/**
 * What a check found on one node, card or port. The text is kept apart from the subject's name, so
 * that {@link IssueSummary} can merge the same issue on many subjects into one finding.
 *
 * @param name the subject's name, with which the message starts
 * @param what the rest of the message: the values seen, and their likely effect
 * @param peers for an issue seen during traffic, the nodes at the other end
 */
public record HostIssue(
    Reason reason,
    Subject subject,
    String name,
    String what,
    String remedy,
    Affects affects,
    Set<String> peers) {
  /** The tests that an issue can slow or break, by where their buffers are. */
  enum Affects {
    ANY_MEMORY,
    HOST_MEMORY,
    GPU_MEMORY,
    NO_TEST
  }

  /** An issue with its reason's usual remedy, which can affect any test. */
  HostIssue(Reason reason, Subject subject, String what) {
    this(reason, subject, subject.label(), what, reason.remedy(), Affects.ANY_MEMORY, Set.of());
  }

  public static HostIssue onPort(Reason reason, Endpoint end, String what, String remedy) {
    return new HostIssue(reason, Subject.port(end), what).withRemedy(remedy);
  }

  /** Wraps a finding whose message already names its subject. */
  public static HostIssue of(Finding finding) {
    Reason reason = Reason.of(finding);
    Subject subject = Subject.of(finding);
    return new HostIssue(
        reason, subject, "", finding.message(), finding.remedy(), Affects.ANY_MEMORY, Set.of());
  }

  HostIssue withRemedy(String specific) {
    return new HostIssue(reason, subject, name, what, specific, affects, peers);
  }

  HostIssue affecting(Affects memory) {
    return new HostIssue(reason, subject, name, what, remedy, memory, peers);
  }

  HostIssue seenWith(Set<String> nodes) {
    return new HostIssue(reason, subject, name, what, remedy, affects, nodes);
  }

  boolean canAffect(MemorySpec memory) {
    return affects != Affects.NO_TEST
        && affects != (memory.usesGpu() ? Affects.HOST_MEMORY : Affects.GPU_MEMORY);
  }

  String node() {
    return requireNonNull(subject.node());
  }

  String message() {
    return (name + " " + what).strip();
  }

  Finding finding() {
    return reason.about(subject, message(), remedy);
  }
}

package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.workload.Endpoint;
import java.util.Set;

/**
 * A finding about one node, card or port, kept apart from its subject's name so that the same thing
 * on many can be said once.
 *
 * @param what the values seen and their likely effect, as a sentence that the name starts
 * @param peers the nodes in whose measurements it was seen, if it came of traffic
 */
public record HostIssue(
    Reason reason,
    Subject subject,
    String name,
    String what,
    String remedy,
    Harms harms,
    Set<String> peers) {
  /** The tests that it can slow or break, by where their buffers are. */
  enum Harms {
    ANY_MEMORY,
    HOST_MEMORY,
    GPU_MEMORY
  }

  HostIssue(Reason reason, Subject subject, String name, String what, String remedy) {
    this(reason, subject, name, what, remedy, Harms.ANY_MEMORY, Set.of());
  }

  static HostIssue onNode(Reason reason, Host host, String what, String remedy) {
    return new HostIssue(reason, Subject.node(host.node()), host.node(), what, remedy);
  }

  public static HostIssue onPort(Reason reason, Endpoint end, String what, String remedy) {
    return new HostIssue(reason, Subject.port(end), end.label(), what, remedy);
  }

  /** Of a finding that is already in words. */
  public static HostIssue of(Finding finding) {
    return new HostIssue(
        Reason.of(finding), Subject.of(finding), "", finding.message(), finding.remedy());
  }

  HostIssue harming(Harms only) {
    return new HostIssue(reason, subject, name, what, remedy, only, peers);
  }

  HostIssue seenWith(Set<String> nodes) {
    return new HostIssue(reason, subject, name, what, remedy, harms, nodes);
  }

  boolean canHarm(MemorySpec memory) {
    return harms != (memory.usesGpu() ? Harms.HOST_MEMORY : Harms.GPU_MEMORY);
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

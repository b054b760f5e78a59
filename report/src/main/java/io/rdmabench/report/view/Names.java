package io.rdmabench.report.view;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.topology.CableEnd;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The names of switches and of their ports, cut so that none can swamp a table or a drawing. */
public final class Names {
  /** A node description of 64 bytes fits, with the GUID that tells it from its namesakes. */
  private static final int MAX_LENGTH = 81;

  private Names() {}

  /** Escaped, and shortened in the middle, since the names of one fabric differ at their ends. */
  public static String of(String name) {
    // The cut may leave half of a surrogate pair.
    return PlainText.escape(StringUtils.abbreviateMiddle(PlainText.escape(name), "…", MAX_LENGTH));
  }

  /** Such as {@code leaf1[6]}, or the name alone if the port is unknown. */
  public static String ofPort(String name, @Nullable String port) {
    return port == null || port.isEmpty() ? of(name) : "%s[%s]".formatted(of(name), of(port));
  }

  /** What a finding is about. */
  public static String of(Finding finding) {
    String label = Subject.labelOf(finding);
    return finding.switchName() == null ? label : of(label);
  }

  public static String of(CableEnd end) {
    return end.node().isSwitch() ? ofPort(end.nodeName(), end.port().name()) : of(end.label());
  }
}

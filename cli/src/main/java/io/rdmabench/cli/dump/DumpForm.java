package io.rdmabench.cli.dump;

import java.util.List;

/** One of the ways in which the tools of infiniband-diags print a subnet. */
interface DumpForm {
  /** Whether a dump in this form may start with the line. */
  boolean startsWith(String line);

  /** Reads the lines from that one on. None of them is blank, a comment or a warning. */
  void read(List<DumpLine> lines, DumpedFabric fabric);
}

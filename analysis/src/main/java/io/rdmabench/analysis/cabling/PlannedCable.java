package io.rdmabench.analysis.cabling;

/**
 * A row of a cabling plan, as it was written.
 *
 * @param line its line in the file
 */
public record PlannedCable(int line, PlannedCable.End one, PlannedCable.End other) {
  /**
   * One end of the cable. What the plan leaves open is empty.
   *
   * @param node a short name, a node description, a GUID or a host
   * @param device the RDMA device of that host
   * @param guid stands in for a name that is not found
   */
  public record End(String node, String device, String guid, String port) {
    public boolean isNamed() {
      return !node.isEmpty() || !guid.isEmpty();
    }

    String nodeLabel() {
      return node.isEmpty() ? guid : (node + " " + device).strip();
    }

    String label() {
      return nodeLabel() + (port.isEmpty() ? "" : "[" + port + "]");
    }
  }
}

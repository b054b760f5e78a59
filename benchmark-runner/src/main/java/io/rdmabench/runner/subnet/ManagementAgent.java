package io.rdmabench.runner.subnet;

import io.rdmabench.runner.ffm.umad.Get;
import java.util.ArrayList;
import java.util.List;

/**
 * What has a LID and answers queries: a switch, or one port of an adapter or a router.
 *
 * @param path the directed route to it
 * @param addressed the port that has the LID
 */
record ManagementAgent(NodeIdentity node, List<Integer> path, PortInfo addressed) {
  int lid() {
    return addressed.lid();
  }

  Get query(Get.Attribute attribute, int index) {
    return Get.directed(attribute, index, path);
  }

  /** The directed route to the far end of the cable in this port. */
  List<Integer> pathBeyond(int port) {
    var longer = new ArrayList<>(path);
    longer.add(port);
    return longer;
  }
}

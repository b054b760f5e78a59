package io.rdmabench.runner.subnet;

import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.ffm.umad.Get.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows the forwarding tables from this host to a LID. */
final class RouteWalk {
  private final Queries queries;
  private boolean isHidden;

  /** One end of a cable. */
  record End(ManagementAgent responder, int port) {
    /** What must stay the same for two readings to be of one port. */
    List<Number> identity() {
      return List.of(responder.node().guid(), responder.lid(), port);
    }
  }

  RouteWalk(Queries queries) {
    this.queries = queries;
  }

  /** Returns the ends of each cable on the way, the sending one first, if the way is certain. */
  Optional<List<End>> to(int lid) {
    var ends = new ArrayList<End>();
    Optional<End> exit = reach(List.of()).map(own -> new End(own, own.node().localPort()));
    if (exit.filter(own -> own.responder().addressed().hasLid(lid)).isPresent()) {
      return Optional.empty();
    }
    while (exit.isPresent() && exit.get().responder().path().size() < Get.MAX_HOPS) {
      Optional<ManagementAgent> next = reach(exit.get().responder().pathBeyond(exit.get().port()));
      if (next.isEmpty()) {
        break;
      }
      NodeIdentity node = next.get().node();
      ends.addAll(List.of(exit.get(), new End(next.get(), node.localPort())));
      if (!node.isSwitch()) {
        return next.get().addressed().hasLid(lid) ? Optional.of(ends) : Optional.empty();
      }
      exit = exitOf(next.get(), lid);
    }
    isHidden = ends.isEmpty() && !queries.wasCutShort();
    return Optional.empty();
  }

  /** Whether not even the far end of the host's own cable answered. */
  boolean isHidden() {
    return isHidden;
  }

  private Optional<End> exitOf(ManagementAgent node, int lid) {
    return Forwarding.routing(queries, node) == Forwarding.Routing.Static
        ? Forwarding.portTo(queries, node, lid)
            .filter(port -> port != 0)
            .map(port -> new End(node, port))
        : Optional.empty();
  }

  private Optional<ManagementAgent> reach(List<Integer> path) {
    return queries
        .answerTo(Get.directed(Attribute.NODE_INFO, 0, path))
        .map(NodeIdentity::of)
        .flatMap(
            node ->
                queries
                    .answerTo(Get.directed(Attribute.PORT_INFO, node.addressedPort(), path))
                    .map(data -> new ManagementAgent(node, path, new PortInfo(data))));
  }
}

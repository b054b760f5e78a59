package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists what changed on each host. Hosts are compared as JSON, so a new field needs no code here.
 */
final class HostDiff {
  /** Fields, at any depth, that differ from run to run on a host that nobody has touched. */
  private static final Set<String> EVER_CHANGING =
      Set.of("counters", "census", "kernelLog", "lid", "gids", "addresses", "grantedFunctions");

  private final Set<HostChange> changes = new LinkedHashSet<>();

  /** By the label of each port. */
  private final Map<String, String> railsBefore = new HashMap<>();

  private final Map<String, String> railsAfter = new HashMap<>();

  /** Otherwise a fact that one run lacks may be one that its release did not read. */
  private final boolean isOfOneRelease;

  private HostDiff(boolean isOfOneRelease) {
    this.isOfOneRelease = isOfOneRelease;
  }

  /** The changes on the hosts that both runs have. A mount that fell back to TCP comes first. */
  static Set<HostChange> between(ComparedRun earlier, ComparedRun later) {
    var diff =
        new HostDiff(
            earlier.release == null
                || later.release == null
                || earlier.release.equals(later.release));
    earlier.ports.values().forEach(end -> diff.railsBefore.putIfAbsent(end.label(), end.rail()));
    later.ports.values().forEach(end -> diff.railsAfter.putIfAbsent(end.label(), end.rail()));
    diff.compareTransports(earlier.storage, later.storage);
    for (Host after : later.hosts.values()) {
      Host before = earlier.hosts.get(after.node());
      if (before != null && !before.isOpaque() && !after.isOpaque()) {
        diff.compare(after.node(), null, "", withoutPorts(before), withoutPorts(after));
        diff.comparePorts(after.node(), before.ports(), after.ports());
      }
    }
    return diff.changes;
  }

  private void compareTransports(List<StorageMeasurement> before, List<StorageMeasurement> after) {
    var transports = new HashMap<List<String>, String>();
    before.forEach(was -> transports.put(List.of(was.node(), was.test()), transport(was)));
    for (StorageMeasurement is : after) {
      String was = transports.get(List.of(is.node(), is.test()));
      if (was != null && !was.equals(transport(is))) {
        changes.add(
            new HostChange(is.node(), null, "transport of " + is.test(), was, transport(is)));
      }
    }
  }

  /** Ports are matched by rail first, so that one whose device has a new name is recognized. */
  private void comparePorts(String node, List<Port> before, List<Port> after) {
    var gone = new ArrayList<>(before);
    var added = new ArrayList<>(after);
    BiPredicate<Port, Port> sameRail =
        (was, is) -> {
          String rail = railsAfter.get(node + "/" + is.label());
          return rail != null && rail.equals(railsBefore.get(node + "/" + was.label()));
        };
    compareMatches(node, gone, added, sameRail);
    compareMatches(node, gone, added, (was, is) -> was.label().equals(is.label()));
    for (Port port : added) {
      changes.add(new HostChange(node, port.label(), "state", null, port.state().name()));
    }
    for (Port port : gone) {
      changes.add(new HostChange(node, port.label(), "state", port.state().name(), null));
    }
  }

  /** Compares the ports that match, and removes them from both lists. */
  private void compareMatches(
      String node, List<Port> before, List<Port> after, BiPredicate<Port, Port> matches) {
    for (Port is : List.copyOf(after)) {
      Port was = before.stream().filter(old -> matches.test(old, is)).findFirst().orElse(null);
      if (was != null) {
        before.remove(was);
        after.remove(is);
        compare(node, is.label(), "", Json.MAPPER.valueToTree(was), Json.MAPPER.valueToTree(is));
      }
    }
  }

  private void compare(
      String node, @Nullable String device, String path, JsonNode before, JsonNode after) {
    if (!isOfOneRelease && (before.isMissingNode() || after.isMissingNode())) {
      return;
    }
    if (before.isObject() || after.isObject()) {
      var fields = new LinkedHashSet<String>();
      before.fieldNames().forEachRemaining(fields::add);
      after.fieldNames().forEachRemaining(fields::add);
      fields.removeAll(EVER_CHANGING);
      for (String field : fields) {
        String inner = path.isEmpty() ? field : path + "." + field;
        compare(node, device, inner, before.path(field), after.path(field));
      }
    } else if (before.path(0).isObject() || after.path(0).isObject()) {
      compare(node, device, path, byFirstField(before), byFirstField(after));
    } else if (!before.equals(after)) {
      var change = new HostChange(node, device, path, onlyIn(before, after), onlyIn(after, before));
      // A list that only changed its order has neither.
      if (change.before() != null || change.after() != null) {
        changes.add(change);
      }
    }
  }

  private static String transport(StorageMeasurement measured) {
    return measured.proof().kernel().transport().name();
  }

  private static JsonNode withoutPorts(Host host) {
    return Json.MAPPER.<ObjectNode>valueToTree(host).without("ports");
  }

  /**
   * Keys a list of records by their first field, which names each, since their order may change.
   */
  private static JsonNode byFirstField(JsonNode list) {
    ObjectNode named = Json.MAPPER.createObjectNode();
    for (JsonNode entry : list) {
      named.set(entry.valueStream().findFirst().map(JsonNode::asText).orElse(""), entry);
    }
    return named;
  }

  private static @Nullable String onlyIn(JsonNode value, JsonNode other) {
    if (!value.isArray()) {
      return value.isMissingNode() ? null : value.asText();
    }
    Set<JsonNode> shared = other.valueStream().collect(toSet());
    List<String> own =
        value.valueStream().filter(entry -> !shared.contains(entry)).map(JsonNode::asText).toList();
    return own.isEmpty() ? null : Words.list(own);
  }
}

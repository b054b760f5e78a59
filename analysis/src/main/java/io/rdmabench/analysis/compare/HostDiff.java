package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists what changed on each host. Hosts are compared as JSON, so a new field needs no code here.
 */
final class HostDiff {
  /** Fields, at any depth, that differ from run to run on a host that nobody has touched. */
  private static final Set<String> EVER_CHANGING =
      Set.of("counters", "census", "kernelLog", "lid", "gids", "addresses", "grantedFunctions");

  private final String node;
  private final @Nullable String device;

  private HostDiff(String node, @Nullable String device) {
    this.node = node;
    this.device = device;
  }

  /** The changes on the hosts that both runs have. A mount that fell back to TCP comes first. */
  static Stream<HostChange> between(ComparedRun earlier, ComparedRun later) {
    var changes = new LinkedHashSet<HostChange>();
    var transports = new HashMap<List<String>, String>();
    earlier.storage.forEach(was -> transports.put(List.of(was.node(), was.test()), transport(was)));
    for (StorageMeasurement is : later.storage) {
      String was = transports.getOrDefault(List.of(is.node(), is.test()), transport(is));
      if (!was.equals(transport(is))) {
        changes.add(
            new HostChange(is.node(), null, "transport of " + is.test(), was, transport(is)));
      }
    }
    Map<String, String> railsBefore = railsByLabel(earlier);
    Map<String, String> railsAfter = railsByLabel(later);
    for (Host after : later.hosts.values()) {
      Host before = earlier.hosts.get(after.node());
      if (before != null && !before.isOpaque() && !after.isOpaque()) {
        new HostDiff(after.node(), null)
            .of("", withoutPorts(before), withoutPorts(after))
            .forEach(changes::add);
        changes.addAll(ofPorts(before, after, railsBefore, railsAfter));
      }
    }
    return changes.stream();
  }

  /** Ports are matched by rail first, so that one whose device has a new name is recognized. */
  private static List<HostChange> ofPorts(
      Host before, Host after, Map<String, String> railsBefore, Map<String, String> railsAfter) {
    String node = after.node();
    var changes = new ArrayList<HostChange>();
    var unmatched = new ArrayList<>(before.ports());
    var railless = new ArrayList<Port>();
    for (Port port : after.ports()) {
      String rail = railsAfter.get(node + "/" + port.label());
      take(unmatched, old -> rail != null && rail.equals(railsBefore.get(node + "/" + old.label())))
          .ifPresentOrElse(
              old -> changes.addAll(ofPort(node, old, port)), () -> railless.add(port));
    }
    for (Port port : railless) {
      changes.addAll(
          take(unmatched, old -> old.label().equals(port.label()))
              .map(old -> ofPort(node, old, port))
              .orElse(
                  List.of(new HostChange(node, port.label(), "state", null, port.state().name()))));
    }
    for (Port gone : unmatched) {
      changes.add(new HostChange(node, gone.label(), "state", gone.state().name(), null));
    }
    return changes;
  }

  private static Map<String, String> railsByLabel(ComparedRun run) {
    return run.ports.values().stream()
        .collect(toMap(Endpoint::label, Endpoint::rail, (first, _) -> first));
  }

  private static String transport(StorageMeasurement measured) {
    return measured.proof().kernel().transport().name();
  }

  private static Optional<Port> take(List<Port> ports, Predicate<Port> wanted) {
    Optional<Port> found = ports.stream().filter(wanted).findFirst();
    found.ifPresent(ports::remove);
    return found;
  }

  private static List<HostChange> ofPort(String node, Port before, Port after) {
    return new HostDiff(node, after.label())
        .of("", Json.MAPPER.valueToTree(before), Json.MAPPER.valueToTree(after))
        .toList();
  }

  private static JsonNode withoutPorts(Host host) {
    return Json.MAPPER.<ObjectNode>valueToTree(host).without("ports");
  }

  private Stream<HostChange> of(String path, JsonNode before, JsonNode after) {
    if (before.equals(after)) {
      return Stream.empty();
    } else if (before.isObject() || after.isObject()) {
      return Stream.concat(before.propertyStream(), after.propertyStream())
          .map(Map.Entry::getKey)
          .distinct()
          .filter(field -> !EVER_CHANGING.contains(field))
          .flatMap(
              field ->
                  of(
                      path.isEmpty() ? field : path + "." + field,
                      before.path(field),
                      after.path(field)));
    } else if (before.path(0).isObject() || after.path(0).isObject()) {
      return of(path, byFirstField(before), byFirstField(after));
    }
    String went = onlyIn(before, after);
    String came = onlyIn(after, before);
    return went == null && came == null
        ? Stream.empty()
        : Stream.of(new HostChange(node, device, path, went, came));
  }

  /**
   * Keys a list of records by their first field, which names each, since their order may change.
   */
  private static JsonNode byFirstField(JsonNode list) {
    ObjectNode named = Json.MAPPER.createObjectNode();
    list.forEach(
        entry ->
            named.set(entry.valueStream().findFirst().map(JsonNode::asText).orElse(""), entry));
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

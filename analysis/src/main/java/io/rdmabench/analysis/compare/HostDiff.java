package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two records of one host as JSON, so that a field added to them needs no code here. */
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

  /** The functions give a port's rail, by which it is known again if its device has a new name. */
  static Stream<HostChange> between(
      Host before,
      Host after,
      Function<Port, Optional<String>> railBefore,
      Function<Port, Optional<String>> railAfter) {
    if (before.isOpaque() || after.isOpaque()) {
      return Stream.empty();
    }
    var changes =
        new ArrayList<>(
            new HostDiff(after.node(), null)
                .of("", withoutPorts(before), withoutPorts(after))
                .toList());
    var unmatched = new ArrayList<>(before.ports());
    var railless = new ArrayList<Port>();
    for (Port port : after.ports()) {
      Optional<String> rail = railAfter.apply(port);
      take(unmatched, old -> rail.isPresent() && rail.equals(railBefore.apply(old)))
          .ifPresentOrElse(
              old -> changes.addAll(ofPort(after.node(), old, port)), () -> railless.add(port));
    }
    for (Port port : railless) {
      take(unmatched, old -> old.label().equals(port.label()))
          .ifPresentOrElse(
              old -> changes.addAll(ofPort(after.node(), old, port)),
              () ->
                  changes.add(
                      new HostChange(
                          after.node(), port.label(), "state", null, port.state().name())));
    }
    unmatched.forEach(
        gone ->
            changes.add(
                new HostChange(after.node(), gone.label(), "state", gone.state().name(), null)));
    return changes.stream();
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

  /** A record in a list starts with what names it. Its place in the list may change. */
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

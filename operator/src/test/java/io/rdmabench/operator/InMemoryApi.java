package io.rdmabench.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.zjsonpatch.JsonPatch;
import io.rdmabench.model.json.Json;
import java.net.ConnectException;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Stands in for the API server where a test must own the time. It stores objects of any kind, with
 * versions, watches and garbage collection. It has no schema, no roles, no field managers and no
 * grace periods: the cases on the real API server test what depends on those.
 */
public final class InMemoryApi {
  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private final InstantSource clock;
  private final Map<String, Map<String, ObjectNode>> byPlural = new HashMap<>();
  private final Map<JsonNode, HasMetadata> typed = new IdentityHashMap<>();
  private final List<Watch> watches = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<ApiRequest> writes = new ArrayList<>();
  private Predicate<ApiRequest> unanswered = _ -> false;
  private long version;

  record Answer(int code, String body) {}

  private record Watch(ApiRequest request, Consumer<String> events) {}

  private record Fault(Predicate<ApiRequest> matches, int code, String message) {}

  InMemoryApi(InstantSource clock) {
    this.clock = clock;
  }

  /** Answers such requests with this error, until it recovers. */
  public synchronized void fail(Predicate<ApiRequest> which, int code, String message) {
    faults.add(new Fault(which, code, message));
  }

  /** Refuses the connection for such requests, until it recovers. */
  public synchronized void drop(Predicate<ApiRequest> which) {
    unanswered = which;
  }

  public synchronized void recover() {
    faults.clear();
    unanswered = _ -> false;
  }

  /** The writes that it has carried out, in order. */
  public synchronized List<ApiRequest> writes() {
    return List.copyOf(writes);
  }

  /** What an informer's cache would hold. No fault hides it. */
  public synchronized <T extends HasMetadata> List<T> all(Class<T> type) {
    return stored(HasMetadata.getPlural(type)).values().stream()
        .map(object -> typed.computeIfAbsent(object, _ -> SERIALIZATION.convertValue(object, type)))
        .map(type::cast)
        .toList();
  }

  synchronized void watch(ApiRequest request, Consumer<String> events) {
    watches.add(new Watch(request, events));
  }

  synchronized Answer answer(ApiRequest request) throws ConnectException {
    if (unanswered.test(request)) {
      throw new ConnectException("Connection refused");
    }
    Answer answer =
        faults.stream()
            .filter(fault -> fault.matches().test(request))
            .findFirst()
            .map(fault -> error(fault.code(), "Fault", fault.message()))
            .orElseGet(() -> carryOut(request));
    if (request.writes() && answer.code() == 200) {
      writes.add(request);
    }
    return answer;
  }

  private Answer carryOut(ApiRequest request) {
    if (request.method().equals("POST")) {
      return create(request);
    }
    List<ObjectNode> selected =
        stored(request.plural()).values().stream().filter(request::selects).toList();
    if (request.name().isEmpty()) {
      if (request.writes()) {
        selected.forEach(object -> remove(request.plural(), object));
      }
      return ok(
          Map.of(
              "apiVersion",
              "v1",
              "kind",
              "List",
              "metadata",
              Map.of("resourceVersion", String.valueOf(version)),
              "items",
              selected));
    } else if (selected.isEmpty()) {
      return isApply(request) && request.subresource().isEmpty()
          ? create(request)
          : error(404, "NotFound", request.name() + " was not found");
    }
    return onExisting(request, selected.getFirst());
  }

  private Answer onExisting(ApiRequest request, ObjectNode object) {
    if (!request.writes()) {
      return request.subresource().equals("log") ? new Answer(200, "It ran.\n") : ok(object);
    }
    for (String field : List.of("/resourceVersion", "/uid")) {
      JsonNode expected =
          request
              .body()
              .at((request.body().has("preconditions") ? "/preconditions" : "/metadata") + field);
      if (expected.isTextual() && !expected.equals(object.at("/metadata" + field))) {
        return error(409, "Conflict", "The object has been modified");
      }
    }
    if (request.method().equals("DELETE")) {
      remove(request.plural(), object);
      return ok(object);
    }
    ObjectNode changed = changed(request, object);
    if (!changed.path("spec").equals(object.path("spec"))) {
      changed
          .withObjectProperty("metadata")
          .put("generation", object.at("/metadata/generation").asLong() + 1);
    }
    return ok(changed.equals(object) ? object : put(request.plural(), object, changed));
  }

  private static ObjectNode changed(ApiRequest request, ObjectNode object) {
    if (request.body().isArray()) {
      return (ObjectNode) JsonPatch.apply(request.body(), object);
    }
    ObjectNode changed = object.deepCopy();
    if (isApply(request) || request.method().equals("PUT")) {
      // As if the writer owned all that it names, but for the metadata.
      request
          .body()
          .propertyStream()
          .map(Map.Entry::getKey)
          .filter(part -> !part.equals("metadata"))
          .forEach(changed::remove);
    }
    return merge(changed, request.body());
  }

  private static ObjectNode merge(ObjectNode target, JsonNode patch) {
    patch.forEachEntry(
        (name, value) -> {
          if (value.isNull()) {
            target.remove(name);
          } else if (value.isObject()) {
            merge(target.withObjectProperty(name), value);
          } else {
            target.set(name, value);
          }
        });
    return target;
  }

  private Answer create(ApiRequest request) {
    ObjectNode object = request.body().deepCopy();
    ObjectNode metadata = object.withObjectProperty("metadata");
    if (!metadata.has("name")) {
      metadata.put("name", "%s%05d".formatted(metadata.path("generateName").asText(), version));
    }
    if (!request.namespace().isEmpty()) {
      metadata.put("namespace", request.namespace());
    }
    if (stored(request.plural()).containsKey(keyOf(object))) {
      return error(409, "AlreadyExists", keyOf(object) + " already exists");
    }
    metadata
        .put("uid", new UUID(0, version).toString())
        .put("generation", 1)
        .put("creationTimestamp", clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
    return ok(put(request.plural(), null, object));
  }

  private ObjectNode put(String plural, ObjectNode before, ObjectNode after) {
    after.withObjectProperty("metadata").put("resourceVersion", String.valueOf(++version));
    stored(plural).put(keyOf(after), after);
    announce(plural, before, after);
    return after;
  }

  private void remove(String plural, ObjectNode object) {
    stored(plural).remove(keyOf(object));
    announce(plural, object, null);
    JsonNode uid = object.at("/metadata/uid");
    for (String kind : List.copyOf(byPlural.keySet())) {
      List.copyOf(stored(kind).values()).stream()
          .filter(other -> other.at("/metadata/ownerReferences").findValues("uid").contains(uid))
          .forEach(owned -> remove(kind, owned));
    }
  }

  private void announce(String plural, ObjectNode before, ObjectNode after) {
    for (Watch watch : List.copyOf(watches)) {
      Predicate<ObjectNode> seen =
          object ->
              object != null
                  && watch.request().plural().equals(plural)
                  && watch.request().selects(object);
      if (seen.test(after)) {
        watch.events().accept(event(seen.test(before) ? "MODIFIED" : "ADDED", after));
      } else if (seen.test(before)) {
        watch.events().accept(event("DELETED", before));
      }
    }
  }

  private Map<String, ObjectNode> stored(String plural) {
    return byPlural.computeIfAbsent(plural, _ -> new TreeMap<>());
  }

  private static boolean isApply(ApiRequest request) {
    return request.contentType().startsWith("application/apply-patch");
  }

  private static String keyOf(JsonNode object) {
    return object.at("/metadata/namespace").asText() + "/" + object.at("/metadata/name").asText();
  }

  private static String event(String type, JsonNode object) {
    return Json.write(Map.of("type", type, "object", object));
  }

  private static Answer ok(Object body) {
    return new Answer(200, Json.write(body));
  }

  private static Answer error(int code, String reason, String message) {
    return new Answer(
        code,
        Json.write(
            Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Status",
                "status",
                "Failure",
                "code",
                code,
                "reason",
                reason,
                "message",
                message)));
  }
}

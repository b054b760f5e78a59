package io.rdmabench.operator;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.rdmabench.model.json.Json;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A request to the API server. The parts that its path leaves out are empty. */
public record ApiRequest(
    String method,
    String namespace,
    String plural,
    String name,
    String subresource,
    String query,
    String contentType,
    JsonNode body) {
  private static final Pattern PATH =
      Pattern.compile(
          "/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/([^/]+))?");
  private static final Pattern TERM = Pattern.compile("([^!= ]+)(?:(!?=)([^=]*))?");

  static ApiRequest of(StandardHttpRequest request) {
    Matcher path = match(PATH, request.uri().getPath());
    return new ApiRequest(
        request.method(),
        requireNonNullElse(path.group(1), ""),
        path.group(2),
        requireNonNullElse(path.group(3), ""),
        requireNonNullElse(path.group(4), ""),
        requireNonNullElse(request.uri().getQuery(), ""),
        requireNonNullElse(request.getContentType(), ""),
        request.bodyString() == null
            ? MissingNode.getInstance()
            : Json.read(request.bodyString(), JsonNode.class));
  }

  public boolean is(String method, String plural) {
    return this.method.equals(method) && this.plural.equals(plural);
  }

  public boolean writes() {
    return !method.equals("GET");
  }

  /** Whether an object of this request's kind is among those that it is about. */
  boolean selects(JsonNode object) {
    return (namespace.isEmpty() || namespace.equals(object.at("/metadata/namespace").asText()))
        && (name.isEmpty() || name.equals(object.at("/metadata/name").asText()))
        && holds("labelSelector", label -> object.at("/metadata/labels").path(label))
        && holds("fieldSelector", field -> object.at("/" + field.replace('.', '/')));
  }

  private boolean holds(String selector, Function<String, JsonNode> valueOf) {
    return Stream.of(query.split("&"))
        .filter(parameter -> parameter.startsWith(selector + "="))
        .flatMap(parameter -> Stream.of(parameter.substring(selector.length() + 1).split(",")))
        .map(term -> match(TERM, term))
        .allMatch(
            term -> {
              JsonNode value = valueOf.apply(term.group(1));
              return term.group(2) == null
                  ? !value.isMissingNode()
                  : value.asText().equals(term.group(3)) == term.group(2).equals("=");
            });
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new AssertionError("The in-memory API server does not understand " + text);
    }
    return matcher;
  }
}

package io.rdmabench.model.measurement;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes a JSON mapper for reading very many measurements. It interns their endpoints, settings and
 * path attributes, which repeat and would otherwise take most of the heap.
 */
public final class MeasurementMapper extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1;
  private static final Set<Class<?>> INTERNED =
      Set.of(Endpoint.class, Settings.class, PathAttributes.class);

  private MeasurementMapper() {}

  /** The mapper keeps what it has interned, so use it for one report. */
  public static ObjectMapper create() {
    return Json.MAPPER
        .copy()
        .registerModule(new SimpleModule().setDeserializerModifier(new MeasurementMapper()));
  }

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription type, JsonDeserializer<?> plain) {
    return INTERNED.contains(type.getBeanClass()) ? new Interning(plain) : plain;
  }

  private static final class Interning extends DelegatingDeserializer {
    private static final long serialVersionUID = 1;

    private final transient Map<Object, Object> seen = new ConcurrentHashMap<>();

    Interning(JsonDeserializer<?> plain) {
      super(plain);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
      return new Interning(plain);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      return seen.computeIfAbsent(super.deserialize(parser, context), part -> part);
    }
  }
}

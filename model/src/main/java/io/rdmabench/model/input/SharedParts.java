package io.rdmabench.model.input;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one copy of the parts that measurements repeat, which are most of each. */
public final class SharedParts extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1;
  private static final Set<Class<?>> REPEATED =
      Set.of(Endpoint.class, Settings.class, PathAttributes.class);

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription type, JsonDeserializer<?> plain) {
    return REPEATED.contains(type.getBeanClass()) ? new Sharing(plain) : plain;
  }

  private static final class Sharing extends DelegatingDeserializer {
    private static final long serialVersionUID = 1;

    private final transient Map<Object, Object> seen = new ConcurrentHashMap<>();

    Sharing(JsonDeserializer<?> plain) {
      super(plain);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
      return new Sharing(plain);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      return seen.computeIfAbsent(super.deserialize(parser, context), part -> part);
    }
  }
}

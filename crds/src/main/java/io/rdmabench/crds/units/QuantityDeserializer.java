package io.rdmabench.crds.units;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.io.IOException;

/**
 * Reads an int-or-string. Fabric8's own deserializer throws on a number beyond an int, such as a
 * size of 10737418240, which the API server stores. Each field that allows a bare number must name
 * this class, or one such resource makes every list of benchmarks unreadable.
 */
@JsonDeserialize(using = QuantityDeserializer.class) // Lets it serve as a mix-in too.
public final class QuantityDeserializer extends JsonDeserializer<IntOrString> {
  @Override
  public IntOrString deserialize(JsonParser parser, DeserializationContext context)
      throws IOException {
    JsonNode given = context.readTree(parser);
    if (!given.canConvertToExactIntegral()) {
      return new IntOrString(given.asText());
    }
    return given.canConvertToInt()
        ? new IntOrString(given.asInt())
        : new IntOrString(given.bigIntegerValue().toString());
  }
}

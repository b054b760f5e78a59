package io.rdmabench.model.input;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.LogicalType;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.io.IOException;
import java.util.stream.Stream;

/** Reads a tree as the API server would: "4" is no number, 4.1 is no text, and 0 is not false. */
final class StrictMapping {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .withCoercionConfig(
              LogicalType.Textual,
              text ->
                  Stream.of(
                          CoercionInputShape.Integer,
                          CoercionInputShape.Float,
                          CoercionInputShape.Boolean)
                      .forEach(shape -> text.setCoercion(shape, CoercionAction.Fail)))
          .addMixIn(IntOrString.class, Quantities.class)
          .build();

  private StrictMapping() {}

  /** The path is for messages. What is absent is read as an empty object. */
  static <T> T read(String path, JsonNode tree, Class<T> type) {
    try {
      return MAPPER.treeToValue(
          tree.isMissingNode() || tree.isNull() ? MAPPER.createObjectNode() : tree, type);
    } catch (JsonProcessingException e) {
      throw new InvalidInputException(MappingErrors.explain(e, path, tree));
    }
  }

  /** The client's own reader makes text of anything. */
  @JsonDeserialize(using = Quantities.class)
  static final class Quantities extends JsonDeserializer<IntOrString> {
    @Override
    public IntOrString deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      JsonNode given = context.readTree(parser);
      if (given.isTextual()) {
        return new IntOrString(given.asText());
      } else if (!given.canConvertToExactIntegral() || !given.canConvertToLong()) {
        return context.reportInputMismatch(IntOrString.class, "not a quantity");
      }
      return given.canConvertToInt()
          ? new IntOrString(given.asInt())
          : new IntOrString(String.valueOf(given.asLong()));
    }
  }
}

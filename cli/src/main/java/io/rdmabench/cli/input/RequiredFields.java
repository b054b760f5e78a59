package io.rdmabench.cli.input;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/**
 * Makes each record component required unless it is {@code @Nullable} or has a Jackson annotation
 * for its absence. Jackson does not read JSpecify's annotations, and would take a missing figure
 * for zero.
 */
final class RequiredFields extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;

  @Override
  public JsonSetter.Value findSetterInfo(Annotated member) {
    return member instanceof AnnotatedParameter parameter && isRequired(parameter)
        ? JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL)
        : super.findSetterInfo(member);
  }

  private static boolean isRequired(AnnotatedParameter parameter) {
    RecordComponent[] fields = parameter.getDeclaringClass().getRecordComponents();
    if (fields == null || parameter.getOwner().getParameterCount() != fields.length) {
      return false;
    }
    RecordComponent field = fields[parameter.getIndex()];
    return !field.getAnnotatedType().isAnnotationPresent(Nullable.class)
        && !field.getAccessor().isAnnotationPresent(JsonSetter.class)
        && !field.getAccessor().isAnnotationPresent(JsonInclude.class);
  }
}

package io.rdmabench.runner.ffm;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the C struct whose {@link StructField}s a type lists, so that LayoutTest can check them,
 * and its {@code BYTES}, against the C headers.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Struct {
  String value();
}

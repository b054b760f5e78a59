package io.rdmabench.runner.ffm;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the C struct whose {@link StructField}s a class lists, so that a test can hold them, and
 * its {@code BYTES}, against the C compilers.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Struct {
  String value();
}

package io.rdmabench.acceptance;

/** Resources for tests, written as users write them. */
public final class Specs {
  private Specs() {}

  public static String resource(String name, String spec) {
    return "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nmetadata: {name: %s}\nspec:\n%s"
        .formatted(name, spec.indent(2));
  }
}

package io.rdmabench.acceptance;

import java.nio.file.Path;

/** Builds the stand-in libraries of src/test/c for this machine. */
public final class SharedLibraries {
  private SharedLibraries() {}

  static void compile(String source, String includes, Path library) {
    compiler(includes)
        .with("-shared", "-fPIC", "-o", library, "acceptance/src/test/c/" + source)
        .run()
        .ok();
  }

  /** The pinned C compiler for this machine, with that folder of headers. */
  public static Command compiler(String includes) {
    String compiler = System.getProperty("os.arch").equals("aarch64") ? "CC_AARCH64" : "CC_X86_64";
    return Command.of(System.getenv(compiler), "-O2", "-Wall", "-Werror", "-isystem", includes);
  }
}

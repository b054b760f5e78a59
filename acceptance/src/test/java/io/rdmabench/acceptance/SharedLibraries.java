package io.rdmabench.acceptance;

import java.nio.file.Path;

/** Builds the stand-in libraries of src/test/c for this machine. */
final class SharedLibraries {
  private SharedLibraries() {}

  static void compile(String source, String includes, Path library) {
    String compiler = System.getProperty("os.arch").equals("aarch64") ? "CC_AARCH64" : "CC_X86_64";
    Command.of(System.getenv(compiler), "-O2", "-Wall", "-Werror", "-shared", "-fPIC")
        .with("-isystem", includes, "-o", library, "acceptance/src/test/c/" + source)
        .run()
        .ok();
  }
}

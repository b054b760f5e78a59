package io.rdmabench.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lays out the real launcher as a release has it, over Maven's jar and the Java of the tests. */
public final class InstalledLauncher {
  private InstalledLauncher() {}

  /** Returns the launcher, which is bin/rdmabench in that folder. */
  public static Path in(Path folder) throws IOException {
    Path lib = Files.createDirectory(folder.resolve("lib"));
    Files.createSymbolicLink(lib.resolve("jvm"), Path.of(System.getProperty("java.home")));
    Files.createSymbolicLink(
        lib.resolve("rdmabench.jar"), Command.ROOT.resolve("cli/target/rdmabench.jar"));
    Files.writeString(
        lib.resolve("jvm.options"),
        Files.readString(Command.ROOT.resolve("packaging/jvm.options"))
            + "-XX:TieredStopAtLevel=1\n");
    String architecture = Command.of("uname", "-m").run().ok().strip();
    Files.writeString(
        lib.resolve("release"), "architecture=%s\njava_glibc=2.17\n".formatted(architecture));
    Path launcher = Files.createDirectory(folder.resolve("bin")).resolve("rdmabench");
    Files.copy(Command.ROOT.resolve("packaging/launcher"), launcher).toFile().setExecutable(true);
    return launcher;
  }
}

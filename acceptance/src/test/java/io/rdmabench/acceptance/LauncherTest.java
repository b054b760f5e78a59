package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Which Java bin/rdmabench starts on which host. Scripts stand in for the programs, and print their
 * names.
 */
class LauncherTest {
  @TempDir private Path release;

  @BeforeEach
  void unpack() throws IOException {
    program("bin/rdmabench", Files.readString(Command.ROOT.resolve("packaging/launcher")));
    for (String java : List.of("lib/jvm/bin/java", "lib/glibc/ld.so", "named-java")) {
      program(java, "#!/bin/sh\necho " + java + " \"$@\"");
    }
    program("host/uname", "#!/bin/sh\necho $MACHINE");
    program("host/getconf", "#!/bin/sh\necho $GLIBC");
    Files.writeString(
        release.resolve("lib/release"),
        "architecture=aarch64\noldest_glibc=2.17\njava_glibc=2.38\n");
  }

  @ParameterizedTest
  @CsvSource({
    "glibc 2.38,      '',         lib/jvm/bin/java",
    "glibc 2.41.9000, named-java, lib/jvm/bin/java",
    "'',              '',         lib/jvm/bin/java",
    "glibc 2.35,      '',         lib/glibc/ld.so",
    "glibc 2.17,      '',         lib/glibc/ld.so",
    "glibc 2.34,      named-java, named-java",
    "glibc 2.9,       named-java, named-java"
  })
  void theGlibcChoosesTheJava(String glibc, String named, String started) {
    String out =
        start("aarch64", glibc)
            .env("RDMABENCH_JAVA", named.isEmpty() ? "" : release.resolve(named))
            .run()
            .ok();

    assertThat(out).startsWith(started + " ").endsWith("io.rdmabench.cli.Main --version\n");
  }

  @Test
  void aHostThatCannotRunItIsToldWhy() {
    assertRefused(
        start("aarch64", "glibc 2.12"),
        "needs glibc 2.17 or newer, and this host has glibc 2.12. Set RDMABENCH_JAVA");
    assertRefused(start("x86_64", "glibc 2.39"), "is for aarch64, and this host is x86_64");
    assertRefused(
        start("aarch64", "glibc 2.34").env("RDMABENCH_JAVA", release),
        "is no program on this host");
  }

  private static void assertRefused(Command command, String why) {
    Command.Result result = command.run();
    assertThat(result.err()).startsWith("error: ").contains(why);
    assertThat(result.exitCode()).isEqualTo(3);
  }

  private Command start(String machine, String glibc) {
    return Command.of(release.resolve("bin/rdmabench"), "--version")
        .env("PATH", release.resolve("host") + ":/usr/bin:/bin")
        .env("MACHINE", machine)
        .env("GLIBC", glibc);
  }

  private void program(String name, String text) throws IOException {
    Path file = release.resolve(name);
    Files.createDirectories(file.getParent());
    Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}

package io.rdmabench.runner.ffm.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Our constants against the vendors' headers. The stand-in libraries check the functions. */
class GpuHeadersTest {
  @TempDir Path folder;

  @Test
  void cuda() throws Exception {
    assertCompiles(Cuda.class, "CU", "cuda.h", "targets/x86_64-linux/include");
  }

  @Test
  void rocm() throws Exception {
    assertCompiles(Rocm.class, "HSA_", "hsa/hsa_ext_amd.h", "include");
  }

  @Test
  void peerToPeerIsKnownByTheKernelsSymbols() throws IOException {
    Path symbols = folder.resolve("kallsyms");
    assertThat(Rocm.kernelHasPeerToPeer(symbols)).isFalse();
    assertThat(Rocm.kernelHasPeerToPeer(Files.writeString(symbols, "0 T pci_alloc_dev\n")))
        .isFalse();
    assertThat(
            Rocm.kernelHasPeerToPeer(Files.writeString(symbols, "0 T pci_p2pdma_distance_many\n")))
        .isTrue();
  }

  private void assertCompiles(Class<?> binding, String prefix, String header, String includes)
      throws Exception {
    var checks = new ArrayList<String>();
    for (Field field : binding.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && field.getName().startsWith(prefix)) {
        checks.add(
            "_Static_assert(%s == %d, \"%1$s\");".formatted(field.getName(), field.getInt(null)));
      }
    }
    Path source =
        Files.writeString(
            folder.resolve("check.c"),
            "#include <%s>\n%s\n".formatted(header, String.join("\n", checks)));
    Process compiler =
        new ProcessBuilder(
                System.getenv("CC_X86_64"),
                "-fsyntax-only",
                "-isystem",
                System.getenv("GPU_HEADERS") + "/" + includes,
                source.toString())
            .redirectErrorStream(true)
            .start();
    String complaints = new String(compiler.getInputStream().readAllBytes(), UTF_8);

    assertThat(checks).isNotEmpty();
    assertThat(compiler.waitFor()).as(complaints).isZero();
  }
}

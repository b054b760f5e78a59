package io.rdmabench.acceptance;

import java.nio.file.Path;

/**
 * Stand-ins for the two vendors' libraries. The head of src/test/c/gpu/memory.h lists their
 * settings.
 */
public final class StandInGpus {
  /** Holds libcuda and libhsa-runtime64. */
  public static final Path DRIVERS =
      Command.ROOT.resolve("acceptance/target/stand-in-gpus/drivers");

  private static final Path VERBS = DRIVERS.resolveSibling("verbs");

  private static final Path KALLSYMS = DRIVERS.resolveSibling("kallsyms.so");

  static {
    String headers = System.getenv("GPU_HEADERS");
    compile("cuda.c", headers + "/targets/x86_64-linux/include", DRIVERS.resolve("libcuda.so.1"));
    compile("kallsyms.c", headers, KALLSYMS);
    compile("hsa.c", headers + "/include", DRIVERS.resolve("libhsa-runtime64.so.1"));
    compile(
        "gpu_verbs.c", System.getenv("RDMA_CORE") + "/include", VERBS.resolve("libibverbs.so.1"));
  }

  private StandInGpus() {}

  /** The command line, on a host with these GPUs, the paced device and peer-to-peer DMA. */
  public static Command rdmabench(Object... arguments) {
    return under(Command.rdmabench(arguments));
  }

  /** The device then moves the payload, for which the CPU must reach the GPUs' memory. */
  public static Command movingData(Command command) {
    return under(command).env("PACED_MOVE_DATA", 1).env("GPU_CPU_ACCESS", 1);
  }

  public static Command under(Command command) {
    return command
        .env("LD_LIBRARY_PATH", DRIVERS + ":" + VERBS)
        .env("LD_PRELOAD", KALLSYMS)
        .env("KALLSYMS", Command.ROOT.resolve("acceptance/src/test/c/gpu/kallsyms.txt"));
  }

  private static void compile(String source, String includes, Path library) {
    Command.of("mkdir", "-p", library.getParent()).run().ok();
    SharedLibraries.compile("gpu/" + source, includes, library);
  }
}

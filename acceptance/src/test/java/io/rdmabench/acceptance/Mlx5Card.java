package io.rdmabench.acceptance;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The real libibverbs and mlx5 provider over a stand-in card, mlx5_0. The head of
 * src/test/c/mlx5_card.c lists its settings. Its audit reads like {@link PacedDevice#audit}.
 */
public final class Mlx5Card {
  public static final Path LIBRARIES = Path.of(System.getenv("RDMA_CORE"), "lib");

  /** The device numbers are those of /dev/zero, which the stand-in opens as its device file. */
  private static final Map<String, String> SYSFS_CLASSES =
      Map.of(
          "infiniband_verbs/abi_version", "6",
          "infiniband_verbs/uverbs0/abi_version", "1",
          "infiniband_verbs/uverbs0/ibdev", "mlx5_0",
          "infiniband_verbs/uverbs0/dev", "1:5",
          "infiniband/mlx5_0/device/modalias",
              "pci:v000015B3d00001021sv000015B3sd00000041bc02sc07i00",
          "infiniband/mlx5_0/node_type", "1: CA",
          "infiniband/mlx5_0/fw_ver", "28.39.1002",
          "infiniband/mlx5_0/ports/1/gids/0", "fe80:0000:0000:0000:0000:0000:0000:0001",
          "infiniband/mlx5_0/ports/1/pkeys/0", "0xffff");

  private static final Path FOLDER = build();

  private Mlx5Card() {}

  /** The command line, on a host whose only device is this card. */
  public static Command rdmabench(Object... arguments) {
    return under(Command.rdmabench(arguments));
  }

  /**
   * Preloading wins over a program's own RPATH, and registers the provider with no configuration
   * file. perftest also links the last three libraries, which must be of libibverbs' release.
   */
  public static Command under(Command command) {
    String libraries =
        Stream.of("ibverbs", "mlx5", "efa", "hns", "rdmacm")
            .map(name -> LIBRARIES.resolve("lib" + name + ".so.1").toString())
            .collect(joining(":"));
    return command
        .env("SYSFS_PATH", FOLDER.resolve("sys"))
        .env("LD_PRELOAD", FOLDER.resolve("mlx5_card.so") + ":" + libraries);
  }

  /** The same on a card that moves nothing, and completes all work at once. */
  public static Command instantlyUnder(Command command) {
    return under(command).env("MLX5_CARD", "instant");
  }

  private static Path build() {
    try {
      Path folder =
          Files.createTempDirectory(
              Files.createDirectories(Command.ROOT.resolve("acceptance/target/mlx5-card")), "");
      SharedLibraries.compiler(System.getenv("RDMA_CORE") + "/include")
          .with("-shared", "-fPIC", "-pthread", "-fno-strict-aliasing")
          .with("-o", folder.resolve("mlx5_card.so"), "acceptance/src/test/c/mlx5_card.c")
          .run()
          .ok();
      for (var file : SYSFS_CLASSES.entrySet()) {
        Path path = folder.resolve("sys/class/" + file.getKey());
        Files.createDirectories(path.getParent());
        Files.writeString(path, file.getValue() + "\n");
      }
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.rdmabench.runner.host.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The vital product data of a host's cards, which only root can read. A card gives four bytes at a
 * time, so all cards are read at once, in the background.
 */
public final class VitalProductData {
  /** Other makes are not asked, since a read may hang. */
  private static final Set<String> DRIVERS = Set.of("mlx5_core", "mlx4_core", "bnxt_en", "ice");

  private static final int MAX_BYTES = 4096;
  private static final Duration TIME_LIMIT = Duration.ofSeconds(5);

  private static final int LARGE_RESOURCE = 0x80;
  private static final int READ_ONLY_FIELDS = 0x90;

  /** A resource has a tag and two bytes of length. A field has a keyword and one. */
  private static final int HEADER_BYTES = 3;

  private final Map<String, CompletableFuture<byte[]>> byDevice = new HashMap<>();

  /** Starts to read. A virtual function gets the data of its physical one. */
  public VitalProductData(SystemFiles files) {
    var bus = new PciBus(files);
    var byFunction = new HashMap<String, CompletableFuture<byte[]>>();
    for (String device : files.list(SystemFiles.RDMA_DEVICES)) {
      List<String> folders = bus.foldersToRoot(device);
      if (!folders.isEmpty()
          && bus.driverAt(folders.getFirst()).filter(DRIVERS::contains).isPresent()) {
        byDevice.put(device, byFunction.computeIfAbsent(folders.getFirst(), it -> read(files, it)));
      }
    }
  }

  private static CompletableFuture<byte[]> read(SystemFiles files, String function) {
    return CompletableFuture.supplyAsync(
            () -> files.bytes(function + "/vpd", MAX_BYTES).orElse(new byte[0]),
            task -> Thread.ofPlatform().name("vpd").daemon().start(task))
        .completeOnTimeout(new byte[0], TIME_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** All of it, with a character for each byte. */
  public Optional<String> textOf(String device) {
    return bytesOf(device).map(bytes -> new String(bytes, ISO_8859_1));
  }

  public Optional<String> serialNumberOf(String device) {
    return bytesOf(device).flatMap(VitalProductData::serialNumberIn);
  }

  private Optional<byte[]> bytesOf(String device) {
    return Optional.ofNullable(byDevice.get(device))
        .map(CompletableFuture::join)
        .filter(bytes -> bytes.length > 0);
  }

  static Optional<String> serialNumberIn(byte[] data) {
    ByteBuffer bytes = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at + HEADER_BYTES <= data.length && (data[at] & LARGE_RESOURCE) != 0; ) {
      int end = at + HEADER_BYTES + Short.toUnsignedInt(bytes.getShort(at + 1));
      if (Byte.toUnsignedInt(data[at]) == READ_ONLY_FIELDS) {
        return field("SN", data, at + HEADER_BYTES, Math.min(end, data.length));
      }
      at = end;
    }
    return Optional.empty();
  }

  private static Optional<String> field(String keyword, byte[] data, int start, int end) {
    for (int at = start; at + HEADER_BYTES <= end; ) {
      int length = Byte.toUnsignedInt(data[at + 2]);
      boolean isWhole = at + HEADER_BYTES + length <= end;
      if (isWhole && new String(data, at, 2, ISO_8859_1).equals(keyword)) {
        return Optional.of(DeviceText.of(data, at + HEADER_BYTES, length))
            .filter(text -> !text.isEmpty());
      }
      at += HEADER_BYTES + length;
    }
    return Optional.empty();
  }
}

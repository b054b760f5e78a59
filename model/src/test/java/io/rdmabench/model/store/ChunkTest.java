package io.rdmabench.model.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChunkTest {
  record Note(int number, String text) {}

  @Test
  void keepsEveryDocumentInOrderAndEveryChunkSmall() {
    var random = new SplittableRandom(5);
    var written = new ArrayList<Note>();
    for (int i = 0; i < 900; i++) {
      written.add(new Note(i, "µs →\n" + noise(random, random.nextInt(3000))));
    }

    List<ConfigMap> stored =
        Chunk.pack(written).stream().map(chunk -> chunk.toConfigMap(new ObjectMeta())).toList();
    assertThat(stored)
        .hasSizeGreaterThan(10)
        .allSatisfy(
            map ->
                assertThat(Base64.getDecoder().decode(map.getBinaryData().get(Chunk.KEY)))
                    .hasSizeLessThanOrEqualTo(Chunk.MAX_BYTES));
    assertThat(stored.stream().flatMap(map -> Chunk.in(map).read(Note.class).stream()))
        .isEqualTo(written);
  }

  @Test
  void aDocumentLargerThanAChunkGetsOneOfItsOwn() {
    var small = new Note(1, "small");
    var large = new Note(2, noise(new SplittableRandom(6), 2 * Chunk.MAX_BYTES));

    assertThat(
            Chunk.pack(List.of(small, large, small)).stream().map(chunk -> chunk.read(Note.class)))
        .containsExactly(List.of(small), List.of(large), List.of(small));
  }

  @Test
  void noDocumentsNeedNoChunk() {
    assertThat(Chunk.pack(List.of())).isEmpty();
  }

  @Test
  void aConfigMapWithNoDataHoldsNothing() {
    assertThat(Chunk.in(new ConfigMap()).read(Note.class)).isEmpty();
  }

  @Test
  void aChunkThatWasCutShortIsNotReadAsAShorterOne() {
    ConfigMap stored = Chunk.of(new Note(1, "whole")).toConfigMap(new ObjectMeta());
    stored.getBinaryData().compute(Chunk.KEY, (_, data) -> data.substring(0, data.length() - 8));

    assertThatThrownBy(() -> Chunk.in(stored).read(Note.class))
        .isInstanceOf(UncheckedIOException.class);
  }

  private static String noise(SplittableRandom random, int bytes) {
    byte[] noise = new byte[bytes];
    random.nextBytes(noise);
    return HexFormat.of().formatHex(noise);
  }

  @Test
  void aChunkThatUnpacksToFarTooMuchIsRefused() {
    Chunk mebibyte = Chunk.of(" ".repeat(1 << 20));
    byte[] packed =
        Base64.getDecoder()
            .decode(mebibyte.toConfigMap(new ObjectMeta()).getBinaryData().get(Chunk.KEY));
    var repeated = new ByteArrayOutputStream();
    IntStream.range(0, 64).forEach(_ -> repeated.writeBytes(packed));
    Chunk stored =
        Chunk.in(
            new ConfigMapBuilder()
                .addToBinaryData(
                    Chunk.KEY, Base64.getEncoder().encodeToString(repeated.toByteArray()))
                .build());

    assertThatThrownBy(() -> stored.read(String.class)).hasMessageContaining("more than 64 MiB");
  }
}

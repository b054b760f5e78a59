package io.rdmabench.model.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Documents stored in one ConfigMap, as gzipped JSON lines. Immutable: adding gives a new chunk.
 */
public final class Chunk {
  public static final String KEY = "data.jsonl.gz";

  /**
   * This is small, since the last chunk is rewritten each round and etcd keeps old versions a
   * while.
   */
  public static final int MAX_BYTES = 64 * 1024;

  public static final Chunk EMPTY = new Chunk(new byte[0]);

  private static final int MAX_UNPACKED_BYTES = 64 * 1024 * 1024;

  private final byte[] gzipped;

  private Chunk(byte[] gzipped) {
    this.gzipped = gzipped;
  }

  public static Chunk in(ConfigMap configMap) {
    return new Chunk(Base64.getDecoder().decode(configMap.getBinaryData().getOrDefault(KEY, "")));
  }

  public static Chunk of(Object document) {
    return EMPTY.plus(List.of(document));
  }

  /** Adds documents to the last of these chunks, and starts new ones where they do not fit. */
  public static List<Chunk> append(List<Chunk> chunks, List<?> documents) {
    Chunk last = chunks.isEmpty() ? EMPTY : chunks.getLast();
    Chunk grown = last.plus(documents);
    var result = new ArrayList<>(chunks.subList(0, Math.max(0, chunks.size() - 1)));
    if (grown.gzipped.length <= MAX_BYTES) {
      result.add(grown);
    } else if (documents.size() > 1) {
      int half = documents.size() / 2;
      return append(
          append(chunks, documents.subList(0, half)), documents.subList(half, documents.size()));
    } else {
      return Stream.concat(chunks.stream(), Stream.of(EMPTY.plus(documents))).toList();
    }
    return result;
  }

  public <T> List<T> read(Class<T> type) {
    return read(type, Json.MAPPER);
  }

  public <T> List<T> read(Class<T> type, ObjectMapper mapper) {
    if (gzipped.length == 0) {
      return List.of();
    }
    try (var unpacked = new GZIPInputStream(new ByteArrayInputStream(gzipped))) {
      byte[] lines = unpacked.readNBytes(MAX_UNPACKED_BYTES);
      if (unpacked.read() != -1) {
        throw new IOException("a chunk unpacks to more than " + Sizes.format(MAX_UNPACKED_BYTES));
      }
      var documents = new ArrayList<T>();
      for (String line : new String(lines, UTF_8).lines().toList()) {
        documents.add(mapper.readValue(line, type));
      }
      return documents;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ConfigMap toConfigMap(ObjectMeta metadata) {
    return new ConfigMapBuilder()
        .withMetadata(metadata)
        .addToBinaryData(KEY, Base64.getEncoder().encodeToString(gzipped))
        .build();
  }

  /** Appends a gzip member, so that what is stored need not be compressed again. */
  private Chunk plus(List<?> documents) {
    var bytes = new ByteArrayOutputStream();
    bytes.writeBytes(gzipped);
    try (var member = new GZIPOutputStream(bytes)) {
      for (Object document : documents) {
        member.write((Json.write(document) + "\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Chunk(bytes.toByteArray());
  }
}

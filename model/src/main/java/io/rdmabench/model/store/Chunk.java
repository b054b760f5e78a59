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
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Documents stored in one ConfigMap, as gzipped JSON lines. */
public final class Chunk {
  public static final String KEY = "data.jsonl.gz";

  /** It is small, since the last chunk is rewritten each round and etcd keeps old versions. */
  public static final int MAX_BYTES = 64 * 1024;

  private static final int MAX_UNPACKED_BYTES = 64 * 1024 * 1024;

  private final byte[] gzipped;

  private Chunk(byte[] gzipped) {
    this.gzipped = gzipped;
  }

  public static Chunk in(ConfigMap configMap) {
    return new Chunk(Base64.getDecoder().decode(configMap.getBinaryData().getOrDefault(KEY, "")));
  }

  public static Chunk of(Object document) {
    return compress(List.of(document));
  }

  /** Splits documents into chunks, in order. Only a single document may exceed the limit. */
  public static List<Chunk> pack(List<?> documents) {
    if (documents.isEmpty()) {
      return List.of();
    }
    Chunk whole = compress(documents);
    if (whole.gzipped.length <= MAX_BYTES || documents.size() == 1) {
      return List.of(whole);
    }
    int half = documents.size() / 2;
    var chunks = new ArrayList<>(pack(documents.subList(0, half)));
    chunks.addAll(pack(documents.subList(half, documents.size())));
    return chunks;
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

  private static Chunk compress(List<?> documents) {
    var bytes = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(bytes)) {
      for (Object document : documents) {
        gzip.write((Json.write(document) + "\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Chunk(bytes.toByteArray());
  }
}

package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunnerOptions;
import java.util.ArrayList;
import java.util.List;

/** Packs a runner's results of one kind into ConfigMaps. A stored result never changes chunk. */
final class ResultChunks<T> {
  private final RunnerOptions options;
  private final RunRef.Role role;
  private final Class<T> type;
  private final List<T> unwritten = new ArrayList<>();
  private final List<T> inLastChunk = new ArrayList<>();
  private int count;

  ResultChunks(RunnerOptions options, RunRef.Role role, Class<T> type) {
    this.options = options;
    this.role = role;
    this.type = type;
  }

  void add(T document) {
    unwritten.add(document);
  }

  boolean hasUnwritten() {
    return !unwritten.isEmpty();
  }

  int count() {
    return count;
  }

  /**
   * Returns the ConfigMaps to write. The last chunk is packed again with the new results, since a
   * few results on their own hardly compress.
   */
  List<ConfigMap> takeChanged() {
    if (unwritten.isEmpty()) {
      return List.of();
    }
    inLastChunk.addAll(unwritten);
    List<Chunk> packed = Chunk.pack(inLastChunk);
    if (count > 0 && packed.size() == 1) {
      count--;
    } else {
      packed = Chunk.pack(unwritten);
      inLastChunk.clear();
      inLastChunk.addAll(packed.getLast().read(type));
    }
    unwritten.clear();
    RunRef run = options.run();
    var changed = new ArrayList<ConfigMap>();
    for (Chunk chunk : packed) {
      changed.add(chunk.toConfigMap(run.metadata(role, run.name(role, options.node(), count++))));
    }
    return changed;
  }
}

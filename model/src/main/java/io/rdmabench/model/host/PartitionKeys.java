package io.rdmabench.model.host;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rules of InfiniBand's P_Keys and their tables. */
public final class PartitionKeys {
  /** The bits of a P_Key that name the partition. The top bit marks full membership. */
  public static final int PARTITION_MASK = 0x7fff;

  public static final int FULL_MEMBER = 0x8000;

  private PartitionKeys() {}

  /** The slot of a partition table that holds a partition, preferring full membership. */
  public static Optional<Integer> partitionIndex(List<Integer> table, int partitionKey) {
    return table.stream()
        .filter(key -> (key & PARTITION_MASK) == (partitionKey & PARTITION_MASK))
        .max(Integer::compare)
        .map(table::indexOf);
  }

  /** A partition table up to its last filled slot. */
  public static List<Integer> withoutEmptyTail(List<Integer> table) {
    return table.reversed().stream()
        .dropWhile(key -> (key & PARTITION_MASK) == 0)
        .toList()
        .reversed();
  }

  /**
   * A key that lets two ports talk, which two limited members cannot: one of which both are full
   * members, or else one is. Null if their first keys will do, and if none will.
   */
  public static @Nullable Integer commonPartition(Port one, Port other) {
    List<Integer> ours = one.partitionKeys();
    List<Integer> theirs = other.partitionKeys();
    if (ours.isEmpty() || theirs.isEmpty() || canTalk(ours.getFirst(), theirs.getFirst())) {
      return null;
    }
    return ours.stream()
        .filter(key -> theirs.stream().anyMatch(each -> canTalk(key, each)))
        .map(key -> key | FULL_MEMBER)
        .min(
            comparing((Integer key) -> !ours.contains(key) || !theirs.contains(key))
                .thenComparing(naturalOrder()))
        .orElse(null);
  }

  private static boolean canTalk(int key, int other) {
    int partition = key & PARTITION_MASK;
    return partition != 0
        && partition == (other & PARTITION_MASK)
        && ((key | other) & FULL_MEMBER) != 0;
  }
}

package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A line of the kernel log that matched a pattern.
 *
 * @param count how many times it was logged
 * @param secondsAgo the age of a line from before the run, where it is known
 * @param omitted how many other lines of its kind came before it, and were not kept
 */
public record KernelLine(
    Kind kind,
    String text,
    int count,
    @Nullable Long secondsAgo,
    @JsonInclude(NON_DEFAULT) long omitted) {
  /** The variable that holds an administrator's patterns, as lines of {@code KIND REGEX}. */
  public static final String PATTERNS_VARIABLE = "RDMABENCH_KERNEL_LOG_PATTERNS";

  /** What the line is about. */
  public enum Kind {
    Rdma,
    Pcie,
    Iommu,
    Gpu
  }

  /** How many lines of the log it represents, the omitted ones included. */
  public long totalLines() {
    return count + omitted;
  }

  /** This line, with an earlier one counted as omitted. */
  public KernelLine replacing(KernelLine earlier) {
    return new KernelLine(kind, text, count, secondsAgo, omitted + earlier.totalLines());
  }
}

package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line of the kernel log that matched a pattern.
 *
 * @param count how many times it was logged
 * @param secondsAgo the age of a line from before the run, where it is known
 * @param omitted how many other lines of its kind were not kept
 */
public record KernelLine(
    Kind kind,
    String text,
    int count,
    @Nullable Long secondsAgo,
    @JsonInclude(NON_DEFAULT) long omitted) {
  /** The variable that holds an administrator's patterns, as lines of {@code KIND REGEX}. */
  public static final String PATTERNS_VARIABLE = "RDMABENCH_KERNEL_LOG_PATTERNS";

  private static final Pattern GRAVE =
      Pattern.compile(
          "(?i)(?<!non[- ])\\bfatal|uncorrect|health compromised|catastrophic|internal error|fallen"
              + " off|containment|link down|high temperature|GPU reset|FW STALL|retry counter"
              + " exceeded");
  private static final Pattern SLIGHT = Pattern.compile("(?i)\\bcorrect(ed|able)|flush");

  /** What the line is about. */
  public enum Kind {
    Rdma,
    Pcie,
    Iommu,
    Gpu,
    /** A storage protocol over RDMA. */
    Storage
  }

  /**
   * 2 for a device or link that stopped, 0 for an error that was corrected or only follows another.
   */
  public int gravity() {
    return GRAVE.matcher(text).find() ? 2 : SLIGHT.matcher(text).find() ? 0 : 1;
  }

  /** The graver of this line and a later one, or else the later, with the other as omitted. */
  public KernelLine orGraver(KernelLine later) {
    return gravity() > later.gravity() ? replacing(later) : later.replacing(this);
  }

  /** How many lines of the log it represents, the omitted ones included. */
  public long totalLines() {
    return count + omitted;
  }

  /** This line, with another counted as omitted. */
  public KernelLine replacing(KernelLine other) {
    return new KernelLine(kind, text, count, secondsAgo, omitted + other.totalLines());
  }
}

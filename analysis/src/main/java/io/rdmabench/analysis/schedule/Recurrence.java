package io.rdmabench.analysis.schedule;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.Spelling;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Function;

/** The times of a schedule. They are those of a CronJob with the same fields. */
public interface Recurrence {
  /** The first time after this moment. */
  Optional<Instant> next(Instant after);

  /**
   * Reads a schedule's times, or throws an {@link InvalidInputException}.
   *
   * @param createdAt from when an interval counts
   */
  static Recurrence of(ScheduleSpec spec, Instant createdAt) {
    ZoneId zone = zoneOf(requireNonNullElse(spec.timeZone(), "UTC"));
    if (spec.schedule() == null) {
      if (spec.onNodeChange() == null) {
        throw new InvalidInputException("spec", "give schedule, onNodeChange or both.");
      }
      return _ -> Optional.empty();
    }
    String text = spec.schedule().strip();
    try {
      return text.startsWith("@every ")
          ? every(text, createdAt.getEpochSecond())
          : Cron.parse(text, zone);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("spec.schedule", String.valueOf(e.getMessage()));
    }
  }

  /**
   * The last time that is after one moment and not after another. It uses a binary search, since
   * millions of times may have been missed.
   */
  default Optional<Instant> last(Instant after, Instant until) {
    Function<Instant, Optional<Instant>> within =
        from -> next(from).filter(time -> !time.isAfter(until));
    Optional<Instant> last = within.apply(after);
    long noneAfter = until.getEpochSecond();
    while (last.isPresent() && last.get().getEpochSecond() < noneAfter) {
      long middle = (last.get().getEpochSecond() + noneAfter) / 2;
      Optional<Instant> later = within.apply(Instant.ofEpochSecond(middle));
      if (later.isPresent()) {
        last = later;
      } else {
        noneAfter = middle;
      }
    }
    return last;
  }

  /** Reads a schedule such as {@code @every 6h}. */
  private static Recurrence every(String text, long startSecond) {
    long seconds = Times.parse(text.substring("@every ".length())).toSeconds();
    if (seconds < 1) {
      throw new IllegalArgumentException(
          "\"%s\" is too often. Use an interval of 1s or more.".formatted(text));
    }
    return after -> {
      long passed = Math.max(0, after.getEpochSecond() - startSecond) / seconds;
      return Optional.of(Instant.ofEpochSecond(startSecond + (passed + 1) * seconds));
    };
  }

  private static ZoneId zoneOf(String name) {
    if (!ZoneId.getAvailableZoneIds().contains(name)) {
      String hint =
          Spelling.guess(name, ZoneId.getAvailableZoneIds())
              .orElse("Use a name of the tz database, like Europe/Berlin or UTC.");
      throw new InvalidInputException(
          "spec.timeZone", "\"%s\" is not a time zone. %s".formatted(name, hint));
    }
    return ZoneId.of(name);
  }
}

package io.rdmabench.analysis.schedule;

import static java.util.Comparator.naturalOrder;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.rdmabench.crds.units.Figures;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * A cron expression of five fields, or a macro such as {@code @daily}. cron-utils parses the fields
 * and finds the next time. Which days count, and what daylight saving does, is decided here, since
 * the library differs from a CronJob in both.
 *
 * @param calendars a time counts if any of them has it
 */
record Cron(List<ExecutionTime> calendars, ZoneRules zone) implements Recurrence {
  private static final CronParser PARSER = parser();
  private static final String SYNTAX_HINT =
      "Write minute, hour, day of month, month and day of week (0 to 6), like \"0 2 * * *\", or"
          + " @daily, or @every 6h.";

  static Cron parse(String text, ZoneId zone) {
    if (text.contains("TZ=")) {
      throw new IllegalArgumentException(
          "\"%s\" names a time zone. Put that in spec.timeZone.".formatted(text));
    }
    List<String> fields = List.of(expandMacro(text).replace('?', '*').split("\\s+", -1));
    if (fields.size() != 5) {
      throw new IllegalArgumentException(
          "\"%s\" has %s, not 5. %s"
              .formatted(text, Figures.count(fields.size(), "field"), SYNTAX_HINT));
    }
    Cron cron;
    try {
      cron = new Cron(calendars(fields), zone.getRules());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "\"%s\" cannot be read (%s). %s".formatted(text, e.getMessage(), SYNTAX_HINT), e);
    } catch (IndexOutOfBoundsException e) {
      // The library throws this for a range or a step with a number missing.
      throw new IllegalArgumentException(
          "\"%s\" lacks a number. %s".formatted(text, SYNTAX_HINT), e);
    }
    if (cron.next(Instant.EPOCH, ZoneOffset.UTC).isEmpty()) {
      throw new IllegalArgumentException(
          "\"%s\" names a day that never comes. Correct it, or to pause the schedule, set spec.suspend."
              .formatted(text));
    }
    return cron;
  }

  /**
   * As for a CronJob, a time that the clocks skip is left out, and one that they repeat counts
   * twice.
   */
  @Override
  public Optional<Instant> next(Instant after) {
    Instant from = after.truncatedTo(ChronoUnit.SECONDS);
    while (true) {
      Instant first = from.plusSeconds(1);
      Optional<Instant> time = next(from, zone.getOffset(first));
      ZoneOffsetTransition change = zone.nextTransition(first);
      // A time that the clocks skip in every year would be sought for ever.
      if (time.isEmpty() || Duration.between(after, from).toDays() > 10 * 366) {
        return Optional.empty();
      } else if (change == null || time.get().isBefore(change.getInstant())) {
        return time;
      }
      from = change.getInstant().minusSeconds(1);
    }
  }

  private Optional<Instant> next(Instant after, ZoneOffset offset) {
    return calendars.stream()
        .flatMap(calendar -> calendar.nextExecution(after.atZone(offset)).stream())
        .map(ZonedDateTime::toInstant)
        .min(naturalOrder());
  }

  /**
   * One calendar, or two if both the day of the month and the day of the week are restricted, since
   * either may then match.
   */
  private static List<ExecutionTime> calendars(List<String> fields) {
    BiFunction<String, String, ExecutionTime> on =
        (day, weekday) ->
            ExecutionTime.forCron(
                PARSER.parse(
                    String.join(" ", fields.get(0), fields.get(1), day, fields.get(3), weekday)));
    String day = fields.get(2);
    String weekday = fields.get(4);
    return isAny(day) || isAny(weekday)
        ? List.of(on.apply(isAny(day) ? "*" : day, isAny(weekday) ? "*" : weekday))
        : List.of(on.apply(day, "*"), on.apply("*", weekday));
  }

  private static String expandMacro(String text) {
    return switch (text) {
      case "@yearly", "@annually" -> "0 0 1 1 *";
      case "@monthly" -> "0 0 1 * *";
      case "@weekly" -> "0 0 * * 0";
      case "@daily", "@midnight" -> "0 0 * * *";
      case "@hourly" -> "0 * * * *";
      default -> text;
    };
  }

  /** The library's Unix definition takes 7 for Sunday, which a CronJob does not. */
  private static CronParser parser() {
    var fields = CronDefinitionBuilder.defineCron();
    fields.withMinutes().withValidRange(0, 59).withStrictRange().and();
    fields.withHours().withValidRange(0, 23).withStrictRange().and();
    fields.withDayOfMonth().withValidRange(1, 31).withStrictRange().and();
    fields.withMonth().withValidRange(1, 12).withStrictRange().and();
    fields.withDayOfWeek().withValidRange(0, 6).withMondayDoWValue(1).withStrictRange().and();
    return new CronParser(fields.instance());
  }

  private static boolean isAny(String field) {
    return field.matches("(.*,)?\\*(/1)?(,.*)?");
  }
}

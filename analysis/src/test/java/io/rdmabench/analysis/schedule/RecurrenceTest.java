package io.rdmabench.analysis.schedule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecurrenceTest {
  private static final Instant CREATED = Instant.parse("2026-01-01T00:00:07Z");
  private static final int[][] RANGES = {{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}};

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 2 * * *        | UTC              | 2026-03-01T02:00:00Z | 2026-03-02T02:00:00Z
          0 2 * * *        | Asia/Kolkata     | 2026-03-01T00:00:00Z | 2026-03-01T20:30:00Z
          @weekly          | UTC              | 2026-03-02T00:00:00Z | 2026-03-08T00:00:00Z
          0 0 ? Feb mon-WED | UTC             | 2026-03-01T00:00:00Z | 2027-02-01T00:00:00Z
          0 0 * * sun      | UTC              | 2026-03-02T00:00:00Z | 2026-03-08T00:00:00Z
          0 0 * * sun-tue  | UTC              | 2026-03-04T00:00:00Z | 2026-03-08T00:00:00Z
          0 0 13 * 5       | UTC              | 2026-01-01T00:00:00Z | 2026-01-02T00:00:00Z
          0 0 29 2 *       | Europe/Berlin    | 2026-01-01T00:00:00Z | 2028-02-28T23:00:00Z
          30 2 * * *       | Europe/Berlin    | 2026-03-28T01:30:00Z | 2026-03-30T00:30:00Z
          30 2 * * *       | Europe/Berlin    | 2026-10-25T00:30:00Z | 2026-10-25T01:30:00Z
          @every 1h30m     | UTC              | 2026-01-01T01:30:07Z | 2026-01-01T03:00:07Z
          """)
  void theNextTime(String schedule, String zone, Instant after, Instant next) {
    assertThat(of(schedule, zone).next(after)).contains(next);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 2 * * *             | UTC     | has 6 fields, not 5
          nightly                 | UTC     | @daily
          0 24 * * *              | UTC     | 24
          0 5-2 * * *             | UTC     | cannot be read
          */0 * * * *             | UTC     | cannot be read
          0 0 L * *               | UTC     | cannot be read
          0 0 * * 7               | UTC     | 0 to 6
          0 0 30 2 *              | UTC     | never comes
          CRON_TZ=UTC 0 2 * * *   | UTC     | spec.timeZone
          @every 5                | UTC     | not a time with its unit
          @every 10ms             | UTC     | too often
          @daily                  | Berlin  | like Europe/Berlin
          @daily                  | europe/berlin | Did you mean Europe/Berlin?
          @daily                  | +02:00  | not a time zone
          """)
  void aMistakeIsRefused(String schedule, String zone, String words) {
    assertThatThrownBy(() -> of(schedule, zone))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(words);
  }

  @Test
  void ofYearsOfMissedTimesTheLastIsFound() {
    Instant now = Instant.parse("2036-06-01T10:20:30Z");
    assertThat(of("* * * * *", "UTC").last(CREATED, now))
        .contains(Instant.parse("2036-06-01T10:20:00Z"));
    assertThat(of("* * * 1 *", "UTC").last(CREATED, now))
        .contains(Instant.parse("2036-01-31T23:59:00Z"));
    assertThat(of("@every 1s", "UTC").last(CREATED, now)).contains(now);
    assertThat(of("@yearly", "UTC").last(CREATED, CREATED.plusSeconds(999))).isEmpty();
  }

  /**
   * The reference looks at the clock every minute, and applies a CronJob's rule for the two kinds
   * of day.
   */
  @Test
  void randomSchedulesAgreeWithWatchingTheClock() {
    var random = new Random(7);
    List<String> zones = List.of("UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe");
    for (int trial = 0; trial < 400; trial++) {
      List<BitSet> sets = Stream.generate(BitSet::new).limit(5).toList();
      List<String> fields =
          IntStream.range(0, 5)
              .mapToObj(i -> field(random, RANGES[i][0], RANGES[i][1], sets.get(i)))
              .toList();
      String schedule = String.join(" ", fields);
      ZoneId zone = ZoneId.of(zones.get(trial % zones.size()));
      Instant from =
          Optional.ofNullable(
                  zone.getRules()
                      .nextTransition(CREATED.plus(Duration.ofDays(random.nextInt(700)))))
              .map(change -> change.getInstant())
              .orElse(CREATED)
              .minusSeconds(random.nextInt(200_000));
      Instant until = from.plus(Duration.ofDays(40));
      boolean either = !fields.get(2).equals("*") && !fields.get(4).equals("*");
      List<Instant> expected =
          Stream.iterate(
                  from.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60),
                  until::isAfter,
                  time -> time.plusSeconds(60))
              .filter(time -> matches(time.atZone(zone), sets, either))
              .limit(20)
              .toList();
      if (!expected.isEmpty()) {
        Recurrence times = of(schedule, zone.getId());
        assertThat(
                Stream.iterate(from, time -> times.next(time).orElseThrow())
                    .skip(1)
                    .limit(expected.size()))
            .as("%s in %s after %s", schedule, zone, from)
            .isEqualTo(expected);
      }
    }
  }

  private static boolean matches(ZonedDateTime time, List<BitSet> sets, boolean either) {
    boolean day = sets.get(2).get(time.getDayOfMonth());
    boolean weekday = sets.get(4).get(time.getDayOfWeek().getValue() % 7);
    return sets.get(0).get(time.getMinute())
        && sets.get(1).get(time.getHour())
        && sets.get(3).get(time.getMonthValue())
        && (either ? day || weekday : day && weekday);
  }

  /** Makes a field up, and sets the values that it stands for. */
  private static String field(Random random, int least, int most, BitSet values) {
    if (random.nextInt(3) == 0) {
      values.set(least, most + 1);
      return "*";
    }
    return Stream.generate(
            () -> {
              int from = random.nextInt(least, most + 1);
              int to = random.nextInt(from, most + 1);
              int step = random.nextInt(2, 7);
              return switch (random.nextInt(5)) {
                case 0 -> term("" + from, from, from, 1, values);
                case 1 -> term(from + "-" + to, from, to, 1, values);
                case 2 -> term("*/" + step, least, most, step, values);
                case 3 -> term(from + "/" + step, from, most, step, values);
                default -> term(from + "-" + to + "/" + step, from, to, step, values);
              };
            })
        .limit(random.nextInt(1, 3))
        .collect(joining(","));
  }

  private static String term(String text, int from, int to, int step, BitSet values) {
    IntStream.iterate(from, value -> value <= to, value -> value + step).forEach(values::set);
    return text;
  }

  private static Recurrence of(String schedule, String zone) {
    return Recurrence.of(
        Json.MAPPER.convertValue(
            Map.of("schedule", schedule, "timeZone", zone), ScheduleSpec.class),
        CREATED);
  }

  @Test
  void aTypoAnywhereIsReadOrRefusedAndNeverACrash() {
    var random = new Random(8);
    List<String> samples =
        List.of("*/15 1-5,22 1 jan-mar mon", "0 2 * * ?", "@every 1h30m", "@daily");
    int refused = 0;
    for (int i = 0; i < 1500; i++) {
      var typo = new StringBuilder(samples.get(i % samples.size()));
      int at = random.nextInt(typo.length());
      typo.replace(
          at,
          at + random.nextInt(3),
          List.of(" ", "*", "/", "-", ",", "?", "0", "9", "L", "#", "@", "", "99999999999")
              .get(random.nextInt(13)));
      Throwable thrown =
          catchThrowable(
              () ->
                  of(typo.toString(), "Europe/Berlin")
                      .next(CREATED)
                      .ifPresent(next -> assertThat(next).isAfter(CREATED)));
      if (thrown != null) {
        assertThat(thrown).as(typo.toString()).isInstanceOf(InvalidInputException.class);
        refused++;
      }
    }
    assertThat(refused).isBetween(500, 1450);
  }
}

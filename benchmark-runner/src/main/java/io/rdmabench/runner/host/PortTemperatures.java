package io.rdmabench.runner.host;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.model.measurement.Observations;
import io.rdmabench.runner.host.ethernet.PortModules;
import io.rdmabench.runner.host.port.PortInterfaces;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the temperatures of a port's card and module. Each reading is a command to the card's
 * firmware, so the flows of a port that end together share one.
 */
public final class PortTemperatures {
  private static final Map<String, PortTemperatures> LIVE = new ConcurrentHashMap<>();
  private static final Duration MAX_AGE = Duration.ofSeconds(1);
  private static final Pattern INPUT = Pattern.compile("temp[0-9]+_input");

  /** mlx5 gives the firmware's name for a sensor, or else its index, which is 64 up for modules. */
  private static final Pattern MODULE_LABEL =
      Pattern.compile("(?i)module.*|sensor(6[4-9]|[7-9][0-9]|[0-9]{3,})");

  /** A driver gives zero for an empty cage, and mlx5 a huge number for a frost. */
  private static final double MAX_CELSIUS = 200;

  private final SystemFiles files;
  private final String device;
  private final int port;
  private final Function<String, Optional<Double>> moduleOfInterface;
  private final InstantSource clock;
  private Instant readAt = Instant.MIN;
  private Optional<Observations.Temperatures> last = Optional.empty();

  PortTemperatures(
      SystemFiles files,
      String device,
      int port,
      Function<String, Optional<Double>> moduleOfInterface,
      InstantSource clock) {
    this.files = files;
    this.device = device;
    this.port = port;
    this.moduleOfInterface = moduleOfInterface;
    this.clock = clock;
  }

  /** Those of a port of this host. Only a port that exists is remembered. */
  public static PortTemperatures of(String device, int port) {
    var fresh =
        new PortTemperatures(
            SystemFiles.LIVE, device, port, PortModules::celsiusOf, InstantSource.system());
    String folder = SystemFiles.RDMA_DEVICES + device + "/ports/" + port;
    return SystemFiles.LIVE.exists(folder) ? LIVE.computeIfAbsent(folder, _ -> fresh) : fresh;
  }

  /** Of several sensors, or of the modules of a bond, it gives the hottest. */
  public synchronized Optional<Observations.Temperatures> read() {
    Instant now = clock.instant();
    if (now.isAfter(readAt.plus(MAX_AGE)) || now.isBefore(readAt)) {
      last = readSensors();
      readAt = clock.instant();
    }
    return last;
  }

  private Optional<Observations.Temperatures> readSensors() {
    var card = new ArrayList<Double>();
    var modules = new ArrayList<Double>();
    String function = SystemFiles.RDMA_DEVICES + device + "/device";
    // A virtual function has no sensors of its own.
    String hwmon = function + (files.exists(function + "/physfn") ? "/physfn/hwmon/" : "/hwmon/");
    for (String chip : files.list(hwmon)) {
      for (String name : files.list(hwmon + chip)) {
        if (INPUT.matcher(name).matches()) {
          String folder = hwmon + chip + "/";
          String label = files.text(folder + name.replace("_input", "_label")).orElse("");
          files
              .number(folder + name)
              .map(millidegrees -> millidegrees / 1000)
              .ifPresent((MODULE_LABEL.matcher(label).matches() ? modules : card)::add);
        }
      }
    }
    List<String> uplinks = new PortInterfaces(files, device, port).uplinks();
    // hwmon knows only the module of one function, and is much faster than the module's own bus.
    if (hottest(modules) == null || uplinks.size() > 1) {
      uplinks.forEach(name -> moduleOfInterface.apply(name).ifPresent(modules::add));
    }
    var found = new Observations.Temperatures(hottest(card), hottest(modules));
    return found.cardCelsius() == null && found.moduleCelsius() == null
        ? Optional.empty()
        : Optional.of(found);
  }

  private static @Nullable Double hottest(List<Double> readings) {
    return readings.stream()
        .filter(celsius -> celsius != 0 && Math.abs(celsius) < MAX_CELSIUS)
        .max(naturalOrder())
        .map(celsius -> Math.round(celsius * 10) / 10.0)
        .orElse(null);
  }
}

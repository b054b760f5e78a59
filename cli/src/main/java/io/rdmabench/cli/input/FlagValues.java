package io.rdmabench.cli.input;

import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.ControlAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Parses the values of flags. */
public final class FlagValues {
  private static final Duration MAX_WAIT = Duration.ofDays(30);

  /** The host is an address in brackets, a name, or a bare IPv6 address, which takes no port. */
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?<host>\\[[^\\]]+]|[^:\\s]+|[\\p{XDigit}:.]*:[\\p{XDigit}:.]*:[\\w:.%]*)(?::(?<port>[0-9]{1,5}))?");

  private FlagValues() {}

  /** Checks the value of --name. */
  public static String name(String text) {
    if (!StringFormat.NAME.matches(text)) {
      throw new InvalidInputException("--name", StringFormat.NAME.mismatch(text));
    }
    return text;
  }

  public static Duration time(String text) {
    try {
      Duration time = Times.parse(text);
      if (time.compareTo(MAX_WAIT) > 0) {
        throw new IllegalArgumentException(
            "%s is too long. The limit is %s.".formatted(text, Times.format(MAX_WAIT)));
      }
      return time;
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  /** Reads {@code host}, {@code host:port}, an IPv6 address, or {@code [address]:port}. */
  public static ControlAddress address(String text, int defaultPort) {
    Matcher parts = ADDRESS.matcher(text.strip());
    if (parts.matches()) {
      int port = parts.group("port") == null ? defaultPort : Integer.parseInt(parts.group("port"));
      if (port <= 0xffff) {
        return new ControlAddress(parts.group("host").replaceFirst("^\\[(.+)]$", "$1"), port);
      }
    }
    throw new InvalidInputException(
        "\"%s\" is not an address. Write it like gpu-2, 192.0.2.7:%d or [2001:db8::7]:%2$d."
            .formatted(text, defaultPort));
  }

  /** Reads a decimal number, or a hexadecimal one such as 0x8001. */
  public static int wholeNumber(String text) {
    try {
      return text.startsWith("0x")
          ? Integer.parseInt(text.substring(2), 16)
          : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new CommandLine.TypeConversionException(
          "\"%s\" is not a whole number in range. Write it like 128.".formatted(text));
    }
  }

  public static InetSocketAddress listenAddress(String text, int defaultPort) {
    ControlAddress given = address(text, defaultPort);
    var address = new InetSocketAddress(given.host(), given.port());
    if (address.isUnresolved()) {
      throw new InvalidInputException(
          "--listen: %s does not resolve. Give one of this host's addresses."
              .formatted(given.host()));
    }
    return address;
  }
}

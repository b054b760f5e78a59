package io.rdmabench.cli;

import static java.util.Objects.requireNonNullElseGet;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.encoding.ResourceFile;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.SystemFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads what the user names on the command line. */
final class Inputs {
  private Inputs() {}

  static RdmaBenchmark resource(String file) {
    try (InputStream input = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
      return ResourceFile.read(input.readNBytes(ResourceFile.MAX_BYTES + 1));
    } catch (NoSuchFileException e) {
      throw new InvalidInputException(
          "There is no file %s. Check the path; examples/ has some to start from.".formatted(file));
    } catch (IOException e) {
      throw new InvalidInputException(
          "%s cannot be read: %s. Name a readable YAML file."
              .formatted(
                  file, e instanceof AccessDeniedException ? "permission denied" : e.getMessage()));
    }
  }

  /** Reads {@code host}, {@code host:port}, an IPv6 address, or {@code [address]:port}. */
  static ControlAddress address(String text, int defaultPort) {
    Matcher parts =
        Pattern.compile(
                "(?:\\[([^\\]]+)]|([^:\\s]+))(?::([0-9]{1,5}))?|([\\p{XDigit}:.]*:[\\p{XDigit}:.]*:[\\w:.%]*)")
            .matcher(text.strip());
    if (!parts.matches() || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > 0xffff)) {
      throw new InvalidInputException(
          "\"%s\" is not an address. Write it like gpu-2, 192.0.2.7:%d or [2001:db8::7]:%2$d."
              .formatted(text, defaultPort));
    }
    return new ControlAddress(
        requireNonNullElseGet(
            parts.group(1), () -> requireNonNullElseGet(parts.group(2), () -> parts.group(4))),
        parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3)));
  }

  /** Reads a decimal number, or a hexadecimal one such as 0x8001. */
  static int wholeNumber(String text) {
    try {
      return text.startsWith("0x")
          ? Integer.parseInt(text.substring(2), 16)
          : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new CommandLine.TypeConversionException(
          "\"%s\" is not a whole number in range. Write it like 128.".formatted(text));
    }
  }

  static Host thisHost() {
    return new HostReader(SystemFiles.LIVE)
        .read(SystemFiles.LIVE.text("proc/sys/kernel/hostname").orElse("localhost"));
  }
}

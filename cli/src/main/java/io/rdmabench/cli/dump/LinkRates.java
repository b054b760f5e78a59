package io.rdmabench.cli.dump;

import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads widths and speeds as the tools print them. One that is not known here gives null. */
final class LinkRates {
  private static final Pattern WIDTH = Pattern.compile("\\b(1|2|4|8|12)[xX]");
  private static final Pattern SPEED = Pattern.compile("FDR10|[A-Z]DR|[\\d.]+(?= Gbps)");

  private LinkRates() {}

  /** From a text such as {@code 4xNDR} or {@code 4X 106.25 Gbps}. */
  static @Nullable LinkRate parse(String text) {
    Integer lanes = lanesIn(text);
    Speed speed = speedIn(text);
    return lanes == null || speed == null ? null : new LinkRate(lanes, speed);
  }

  static @Nullable Integer lanesIn(String text) {
    Matcher width = WIDTH.matcher(text);
    return width.find() ? Integer.valueOf(width.group(1)) : null;
  }

  static @Nullable Speed speedIn(String text) {
    // FDR10 signals at the rate of QDR, so its name follows that figure.
    Matcher speed = SPEED.matcher(text.contains("FDR10") ? "FDR10" : text);
    return switch (speed.find() ? speed.group() : "") {
      case "SDR", "2.5" -> Speed.SDR;
      case "DDR", "5.0" -> Speed.DDR;
      case "QDR", "10.0" -> Speed.QDR;
      case "FDR10" -> Speed.FDR10;
      case "FDR", "14.0625" -> Speed.FDR;
      case "EDR", "25.78125" -> Speed.EDR;
      case "HDR", "53.125" -> Speed.HDR;
      case "NDR", "106.25" -> Speed.NDR;
      case "XDR", "212.5" -> Speed.XDR;
      default -> null;
    };
  }
}

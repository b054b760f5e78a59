package io.rdmabench.cli.dump;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyPort;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The line that {@code iblinkinfo} prints for a port.
 *
 * @param port its link and its state, with neither an address nor a peer
 */
record LinkLine(DumpLine line, End near, @Nullable End far, TopologyPort port) {
  private static final Pattern PORT =
      Pattern.compile(
          "(?s)(0x(?<guid>\\p{XDigit}{16})\\s+(\"(?<name>.*)\"\\s+)?)?(?<lid>\\d{1,5})\\s+(?<port>\\d{1,3})\\[["
              + " \\d]*]"
              + "\\s*==\\((?<rate>[^/=]*?)(?<state>[A-Za-z]+|\\?\\(\\d+\\))\\s*/\\s*(?<physical>[A-Za-z]+|\\?\\(\\d+\\))\\s*\\)"
              + "(\\s*\\([^()]*\\))?\\s*==>\\s*(?<far>.*)");
  private static final Pattern FAR_END =
      Pattern.compile(
          "(?s)(0x(?<guid>\\p{XDigit}{16})\\s+)?(?<lid>\\d{1,5})\\s+(?<port>\\d{1,3})\\[[ \\d]*]"
              + "\\s*\"(?<name>.*)\"\\s*\\((?<couldBe>([^\"()]|\\([^\"()]*\\))*+)\\)");
  private static final Pattern NO_FAR_END =
      Pattern.compile("\\[\\s*]\\s*\"\"\\s*\\(\\s*\\)|\"Port not available\"");

  /** What a line says of one end. Only {@code --line} gives the GUIDs and names of both. */
  record End(@Nullable String guid, @Nullable String description, int lid, int port) {
    private static End of(Matcher match) {
      String guid = match.group("guid");
      String description = match.group("name");
      return new End(
          guid == null ? null : DumpedFabric.guid(guid),
          description == null ? null : description.strip(),
          Integer.parseInt(match.group("lid")),
          Integer.parseInt(match.group("port")));
    }
  }

  static boolean matches(String text) {
    return PORT.matcher(text).matches();
  }

  static LinkLine parse(DumpLine line) {
    Matcher near = PORT.matcher(line.text());
    if (!near.matches()) {
      throw line.isNotFrom("iblinkinfo");
    }
    Matcher far = FAR_END.matcher(near.group("far"));
    boolean hasFarEnd = far.matches();
    if (!hasFarEnd && !NO_FAR_END.matcher(near.group("far")).matches()) {
      throw line.isNotFrom("iblinkinfo");
    }
    End end = End.of(near);
    Port.State state = stateOf(near.group("state"));
    // Old versions print a rate for a port that is down, where it means nothing.
    LinkRate link = state == Port.State.Down ? null : LinkRates.parse(near.group("rate"));
    String physical = near.group("physical");
    return new LinkLine(
        line,
        end,
        hasFarEnd ? End.of(far) : null,
        new TopologyPort(
            Integer.toString(end.port()),
            null,
            null,
            null,
            0,
            link,
            hasFarEnd && link != null ? couldBe(link, far.group("couldBe")) : null,
            state == Port.State.Active ? null : state,
            physical.equals("LinkUp") ? null : physical,
            null,
            null));
  }

  private static Port.State stateOf(String word) {
    return switch (word) {
      case "Active" -> Port.State.Active;
      case "Armed" -> Port.State.Armed;
      case "Initialize", "Init" -> Port.State.Initializing;
      case "Down" -> Port.State.Down;
      default -> Port.State.Unknown;
    };
  }

  /**
   * The better rate that both ends support, if the line names one. Some versions take 2X for the
   * widest, and say that every 4X link could be that.
   */
  private static @Nullable LinkRate couldBe(LinkRate link, String note) {
    int lanes = Math.max(link.lanes(), requireNonNullElse(LinkRates.lanesIn(note), 0));
    Speed speed = requireNonNullElse(LinkRates.speedIn(note), link.speed());
    var best = new LinkRate(lanes, speed.compareTo(link.speed()) > 0 ? speed : link.speed());
    return best.equals(link) ? null : best;
  }
}

package io.rdmabench.cli.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells a terminal from a pipe or a file. Java's own console cannot be asked about one stream
 * alone.
 */
public enum Terminal {
  OUT(1),
  ERR(2);

  private final int descriptor;

  Terminal(int descriptor) {
    this.descriptor = descriptor;
  }

  public boolean isAttached() {
    try {
      String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
    } catch (IOException e) {
      return false;
    }
  }

  public boolean canRedraw() {
    return isAttached() && !"dumb".equals(System.getenv("TERM"));
  }
}

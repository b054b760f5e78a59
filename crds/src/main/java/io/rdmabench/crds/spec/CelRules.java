package io.rdmabench.crds.spec;

/**
 * Validation that several fields share. The rules use no regular expression and no "==", which the
 * API server prices by the longest possible int-or-string, and so refuses.
 */
public final class CelRules {
  static final int MAX_NAME_LENGTH = 40;
  public static final String NAME = "^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$";

  static final String HAS_TIME_UNIT =
      "type(self) in [string] && (self.endsWith('s') || self.endsWith('m') || self.endsWith('h'))";
  static final String TIME_UNITS = "a time needs its unit, like 2.5us, 500ms, 2s or 30m";

  static final String HAS_BANDWIDTH_UNIT =
      "type(self) in [string] && (self.endsWith('%') || self.endsWith('Gb/s') ||"
          + " self.endsWith('GB/s') || self.endsWith('Mb/s') || self.endsWith('MB/s') ||"
          + " self.endsWith('Tb/s') || self.endsWith('iB/s') || self.endsWith('bps') ||"
          + " self.endsWith('bit/s'))";
  static final String BANDWIDTH_UNITS =
      "a bandwidth needs a clear unit: Gb/s (bits) or GB/s (bytes)? Write it like 360Gb/s, 45GB/s"
          + " or 90%";

  private CelRules() {}
}

package io.rdmabench.crds.spec;

/**
 * The CEL validation rules that several fields share, and their messages. They use no regular
 * expression and no "==": the API server estimates the cost of those from the longest possible
 * int-or-string, and refuses the CRD.
 */
final class CelRules {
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

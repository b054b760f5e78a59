package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.util.HashMap;
import java.util.Map;

/** The ioctl of ethtool. Constants are from linux/ethtool.h. */
public final class Ethtool {
  static final int IFNAMSIZ = 16;
  static final int SIOCETHTOOL = 0x8946;
  static final int ETHTOOL_GDRVINFO = 0x03;
  static final int ETHTOOL_GSTRINGS = 0x1b;
  static final int ETHTOOL_GSTATS = 0x1d;
  static final int ETH_SS_STATS = 1;
  static final int ETH_GSTRING_LEN = 32;

  /** The kernel writes as many counters as there are by then, which grows with the queues. */
  private static final int SPARE_COUNTERS = 32_768;

  private Ethtool() {}

  @Struct("ifreq")
  interface Ifreq {
    int BYTES = 40;
    StructField NAME = new StructField("ifr_name", 0, 16);
    StructField DATA = new StructField("ifr_data", 16, 8);
  }

  @Struct("ethtool_drvinfo")
  interface EthtoolDrvinfo {
    int BYTES = 196;
    StructField COMMAND = new StructField("cmd", 0, 4);
    StructField COUNTERS = new StructField("n_stats", 180, 4);
  }

  @Struct("ethtool_gstrings")
  interface EthtoolGstrings {
    int BYTES = 12;
    StructField COMMAND = new StructField("cmd", 0, 4);
    StructField SET = new StructField("string_set", 4, 4);
    StructField COUNT = new StructField("len", 8, 4);
  }

  @Struct("ethtool_stats")
  interface EthtoolStats {
    int BYTES = 8;
    StructField COMMAND = new StructField("cmd", 0, 4);
    StructField COUNT = new StructField("n_stats", 4, 4);
  }

  /** Returns what {@code ethtool -S} shows, or nothing if the driver does not answer. */
  public static Map<String, Long> statistics(String networkInterface) {
    try (var scope = new NativeScope()) {
      long driver = scope.allocate(EthtoolDrvinfo.BYTES);
      EthtoolDrvinfo.COMMAND.set(driver, ETHTOOL_GDRVINFO);
      call(scope, networkInterface, driver);
      long room = EthtoolDrvinfo.COUNTERS.get(driver) + SPARE_COUNTERS;
      long names = scope.allocate(EthtoolGstrings.BYTES + room * ETH_GSTRING_LEN);
      EthtoolGstrings.COMMAND.set(names, ETHTOOL_GSTRINGS);
      EthtoolGstrings.SET.set(names, ETH_SS_STATS);
      call(scope, networkInterface, names);
      long values = scope.allocate(EthtoolStats.BYTES + room * Long.BYTES);
      EthtoolStats.COMMAND.set(values, ETHTOOL_GSTATS);
      call(scope, networkInterface, values);
      long count = EthtoolStats.COUNT.get(values);
      if (count != EthtoolGstrings.COUNT.get(names)) {
        return Map.of();
      }
      var counters = new HashMap<String, Long>();
      for (long i = 0; i < count; i++) {
        byte[] name =
            NativeMemory.bytesAt(
                names + EthtoolGstrings.BYTES + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
        counters.put(
            new String(name, UTF_8).split("\0", 2)[0],
            NativeMemory.pointerAt(values + EthtoolStats.BYTES + i * Long.BYTES));
      }
      return counters;
    } catch (MeasurementException unsupported) {
      return Map.of();
    }
  }

  /** Runs the command whose struct is at this address. */
  static void call(NativeScope scope, String networkInterface, long command) {
    long request = scope.allocate(Ifreq.BYTES);
    byte[] name = networkInterface.getBytes(UTF_8);
    NativeMemory.write(Ifreq.NAME.addressIn(request), name, Math.min(name.length, IFNAMSIZ - 1));
    Ifreq.DATA.set(request, command);
    int socket = Libc.socket(scope, InetSockets.AF_INET, InetSockets.SOCK_DGRAM, 0);
    Libc.LIBRARY.callChecked("ioctl", socket, SIOCETHTOOL, request);
  }
}

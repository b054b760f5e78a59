package io.rdmabench.acceptance.lab;

/**
 * The kernel's four storage servers on node2, as lab-storage sets them up. They stay, since a test
 * only borrows them.
 */
final class StorageServer {
  private static final String NFS = "{server: 10.77.0.12, path: /srv/lab/nfs}";
  private static final String SMB_FIELDS = "server: 10.77.0.12, share: lab";
  private static final String NVME_FIELDS =
      "server: 10.77.0.12, subsystem: 'nqn.2025-01.io.rdmabench:lab'";
  private static final String ISER_FIELDS =
      "server: 10.77.0.12, target: 'iqn.2025-01.io.rdmabench:lab'";

  /** The order of its tests, since others add and remove devices under the servers. */
  static final int LAST = Integer.MAX_VALUE;

  static final String PASSWORD = "lab,secret";

  /** Of the blank NVMe namespace, the second. */
  private static final String BLANK_WWID = "uuid.00000000-0000-4000-8000-000000000002";

  /** Of the iSCSI unit that holds a file system, number 1. */
  private static final String FORMATTED_WWID = "naa.60014050000000100000000000000000";

  private StorageServer() {}

  /** Puts the fields of each target in the place of $NFS, $SMB, $NVME and $ISER. */
  static String fill(String yaml) {
    return yaml.replace("$NFS", NFS)
        .replace("$SMB", SMB_FIELDS)
        .replace("$NVME", NVME_FIELDS)
        .replace("$ISER", ISER_FIELDS)
        .replace("$BLANK", BLANK_WWID)
        .replace("$FORMATTED", FORMATTED_WWID);
  }

  static void start() {
    Lab.sh("node2", "lab-storage");
  }

  /** Every name and every byte that it serves, but for those of the blank disk. */
  static String contents() {
    return Lab.sh(
        "node2",
        "cd /srv/lab; find . | sort; find . -type f ! -name nvme2.img | sort | xargs cksum");
  }

  /** The mounts, sessions, settings, udev rules and records that a client has of any storage. */
  static String tracesOn(String node) {
    return Lab.sh(
        node,
        """
        grep -hE ' (nfs4?|cifs) ' /proc/[0-9]*/mounts 2>/dev/null | sort -u
        find /sys/class/nvme /sys/class/iscsi_session /var/lib/iscsi/*/ /var/lib/rdmabench /run/udev/rules.d -mindepth 1 -maxdepth 1 ! -name mount 2>/dev/null || true
        """);
  }
}

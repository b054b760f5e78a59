package io.rdmabench.runner.host.system;

import io.rdmabench.model.host.Pci;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds what the firmware calls the slot that a card is in. */
record PciSlots(SystemFiles files) {
  private static final String SLOTS = "sys/bus/pci/slots/";
  private static final int MAX_NAME_BYTES = 256;

  /** A port that the firmware gave no number has 0, to which the kernel adds -1, -2 and so on. */
  private static final Pattern UNNUMBERED = Pattern.compile("0(-[0-9]+)?");

  /**
   * Returns the nearest name. It may be a bridge's, since some cards have a PCIe switch of their
   * own.
   *
   * @param folders those of the card's function, and of each bridge above it
   */
  Optional<String> nameOf(List<String> folders) {
    var byAddress = new HashMap<String, String>();
    for (String name : files.list(SLOTS)) {
      if (!UNNUMBERED.matcher(name).matches()) {
        files.text(SLOTS + name + "/address").ifPresent(at -> byAddress.putIfAbsent(at, name));
      }
    }
    return folders.stream()
        .flatMap(
            folder ->
                Optional.ofNullable(byAddress.get(Pci.slotOf(PciBus.addressOf(folder))))
                    .or(() -> label(folder, folder.equals(folders.getFirst())))
                    .stream())
        .map(DeviceText::of)
        .filter(name -> !name.isEmpty())
        .findFirst();
  }

  /** The label of a bridge often describes only the bridge. */
  private Optional<String> label(String folder, boolean isCard) {
    return files
        .head(folder + "/label", MAX_NAME_BYTES)
        .filter(label -> isCard || label.toLowerCase(Locale.ROOT).contains("slot"));
  }
}

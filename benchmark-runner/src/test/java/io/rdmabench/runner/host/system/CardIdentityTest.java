package io.rdmabench.runner.host.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A card's serial number, and the name of its slot. */
class CardIdentityTest {
  private static final String ROOT_PORT = "sys/devices/pci0000:10/0000:10:01.0";
  private static final String BRIDGE = ROOT_PORT + "/0000:11:00.0";
  private static final String FUNCTION = BRIDGE + "/0000:12:00.1";

  /** The product's name and the part number hold the keyword too. */
  private static final byte[] VPD =
      "\202\4\0SN\1x\220\30\0PN\4SN\1ySN\16MT2340J00001  \170".getBytes(ISO_8859_1);

  @TempDir Path root;

  private FakeSysfs card() throws IOException {
    return new FakeSysfs(root).link("sys/class/infiniband/dev0/device", FUNCTION);
  }

  private static String slotName(FakeSysfs tree) {
    return new PciBus(tree.files()).pciOf("dev0").orElseThrow().slotName();
  }

  @Test
  void aVirtualFunctionHasTheSerialNumberOfItsCardUnlessThatIsOfAnotherMake() throws IOException {
    FakeSysfs tree =
        card()
            .link("sys/class/infiniband/vf0/device", BRIDGE + "/0000:12:00.4")
            .link(BRIDGE + "/0000:12:00.4/physfn", FUNCTION)
            .with(FUNCTION + "/uevent", "DRIVER=mlx5_core");
    Files.write(root.resolve(FUNCTION + "/vpd"), VPD);

    var vpd = new VitalProductData(tree.files());

    assertThat(vpd.serialNumberOf("dev0")).contains("MT2340J00001");
    assertThat(vpd.serialNumberOf("vf0")).contains("MT2340J00001");
    tree.with(FUNCTION + "/uevent", "DRIVER=other");
    assertThat(new VitalProductData(tree.files()).serialNumberOf("dev0")).isEmpty();
  }

  @Test
  void dataThatIsCutGivesNoPartOfASerialNumber() {
    for (int length = 0; length < VPD.length - 1; length++) {
      assertThat(VitalProductData.serialNumberIn(Arrays.copyOf(VPD, length))).isEmpty();
    }
  }

  @Test
  void damagedDataGivesPrintableTextOrNothing() {
    var random = new Random(1);
    var found = new ArrayList<String>();
    for (int i = 0; i < 10_000; i++) {
      byte[] data = VPD.clone();
      for (int changes = 1 + random.nextInt(5); changes > 0; changes--) {
        data[random.nextInt(data.length)] = (byte) random.nextInt();
      }
      VitalProductData.serialNumberIn(data).ifPresent(found::add);
    }

    assertThat(found).hasSizeGreaterThan(1_000).allMatch(text -> text.matches("\\P{C}+"));
  }

  @Test
  void theNearestNameOnTheWayToTheRootIsTheSlots() throws IOException {
    FakeSysfs tree =
        card()
            .with("sys/bus/pci/slots/0-1/address", "0000:12:00")
            .with("sys/bus/pci/slots/9/address", "0000:13:00")
            .with(BRIDGE + "/label", "Onboard - Other");

    assertThat(slotName(tree)).isNull();
    assertThat(slotName(tree.with(ROOT_PORT + "/label", "CPU1 SLOT2"))).isEqualTo("CPU1 SLOT2");
    assertThat(slotName(tree.with("sys/bus/pci/slots/4/address", "0000:11:00"))).isEqualTo("4");
    assertThat(slotName(tree.with(FUNCTION + "/label", "OCP NIC 1"))).isEqualTo("OCP NIC 1");
    assertThat(slotName(tree.with("sys/bus/pci/slots/28/address", "0000:12:00"))).isEqualTo("28");
  }
}

package io.rdmabench.runner.host.ethernet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleReaderTest {
  /** It takes only the reads that the kernel does, and none of a flag that a read clears. */
  private static final class FakeModule implements ModuleMemory {
    private final Map<Integer, ByteBuffer> pages = new HashMap<>();

    private ByteBuffer page(int page) {
      return pages.computeIfAbsent(page, _ -> ByteBuffer.allocate(256));
    }

    /** The page 0x51 stands for that address. */
    FakeModule with(int page, int offset, String hex) {
      page(page).put(offset, HexFormat.of().parseHex(hex.replace(" ", "")));
      return this;
    }

    FakeModule named(int vendor, int partNumber, int serialNumber) {
      page(0)
          .put(vendor, "ACME OPTICS     ".getBytes(UTF_8))
          .put(partNumber, "AO-100".getBytes(UTF_8))
          .put(serialNumber, "SN0123456789ABCD".getBytes(UTF_8));
      return this;
    }

    @Override
    public Optional<byte[]> read(int i2cAddress, int page, int offset, int length) {
      int last = offset + length - 1;
      assertThat(last / 128).isEqualTo(offset / 128).isBetween(page == 0 ? 0 : 1, 1);
      if (i2cAddress == MAIN_ADDRESS && page(0).get(0) != 0x03) {
        boolean isCmis = page(0).get(0) == 0x18;
        assertThat(page == 0 && offset <= (isCmis ? 13 : 21) && last >= 3).isFalse();
        assertThat(page == 0x11 && offset <= 153).isFalse();
      }
      return Optional.ofNullable(pages.get(i2cAddress == MAIN_ADDRESS ? page : i2cAddress))
          .map(bytes -> Arrays.copyOfRange(bytes.array(), offset, offset + length));
    }

    PortCable.Transceiver at(double linkGbps) {
      return new ModuleReader(this, linkGbps).read().orElseThrow();
    }
  }

  /** 0x2710 is 0 dBm, 0x03e8 is -10 dBm, and 0x01f4 is -13.01 dBm. */
  private static FakeModule qsfp28(String receivePowers) {
    return new FakeModule()
        .named(148, 168, 196)
        .with(0, 0, "11")
        .with(0, 34, receivePowers)
        .with(0, 50, "2710 2710 2710 2710")
        .with(0, 140, "ff")
        .with(0, 220, "0c 00 67")
        .with(3, 180, "4e20 03e8");
  }

  private static FakeModule cmis(String receivePowers) {
    return new FakeModule()
        .named(129, 148, 166)
        .with(0, 0, "18")
        .with(0, 86, "11 10 88 01  0f 0e 44 11")
        .with(1, 160, "04")
        .with(2, 196, "4e20 03e8")
        .with(0x11, 186, receivePowers)
        .with(0x11, 206, "20");
  }

  private static PortCable.Transceiver acme(
      List<Double> receiveDbm, List<Double> transmitDbm, Double limitDbm, Integer lanes) {
    return new PortCable.Transceiver(
        "ACME OPTICS", "AO-100", "SN0123456789ABCD", receiveDbm, transmitDbm, limitDbm, lanes);
  }

  @Test
  void eachStandardHasItsPlaceForTheTemperature() {
    FakeModule sfp = new FakeModule().with(0, 0, "03").with(0x51, 96, "2880");

    assertThat(new ModuleReader(sfp, 0).celsius()).isEmpty();
    assertThat(new ModuleReader(sfp.with(0, 92, "68"), 0).celsius()).contains(40.5);
    assertThat(new ModuleReader(qsfp28("").with(0, 22, "fb00"), 0).celsius()).contains(-5.0);
    assertThat(new ModuleReader(cmis("").with(0, 14, "4140"), 0).celsius()).contains(65.25);
    assertThat(new ModuleReader(cmis(""), 0).celsius()).isEmpty();
  }

  @Test
  void anSfpGivesItsPowerIfItCalibratesItself() {
    FakeModule sfp =
        new FakeModule()
            .named(20, 40, 68)
            .with(0, 0, "03")
            .with(0x51, 36, "4e20 03e8")
            .with(0x51, 102, "2710 01f4");

    assertThat(sfp.with(0, 92, "68").at(25))
        .isEqualTo(acme(List.of(-13.01), List.of(0.0), -10.0, 1));
    assertThat(sfp.with(0, 92, "58").at(25)).isEqualTo(acme(null, null, null, null));
  }

  @Test
  void aQsfpGivesFourLanes() {
    assertThat(qsfp28("2710 01f4 03e8 0000").at(100))
        .isEqualTo(acme(List.of(0.0, -13.01, -10.0, -40.0), Collections.nCopies(4, 0.0), -10.0, 4));
  }

  @Test
  void aCmisModuleUsesTheLanesOfItsActiveApplication() {
    List<Double> powers = List.of(0.0, 0.0, -13.01, 0.0, -40.0, -40.0, -40.0, -40.0);

    assertThat(cmis("2710 2710 01f4 2710").at(200)).isEqualTo(acme(powers, null, -10.0, 4));
  }

  @Test
  void copperHasOnlyAnIdentity() {
    assertThat(List.of(qsfp28("01f4").with(0, 147, "a0"), cmis("01f4").with(0, 212, "0a")))
        .allSatisfy(cable -> assertThat(cable.at(100)).isEqualTo(acme(null, null, null, null)));
  }

  @ParameterizedTest
  @CsvSource({
    "2710 01f4 2710 2710, 100, {2=-13.01}",
    "2710 03e8 2710 2710, 100, {}",
    "2710 2710 01f4 01f4, 50, {}",
    "0000 0000 01f4 2710, 50, {3=-13.01}",
    "2710 0000 0000 0002, 100, {}",
    "01f4 0000 0000 0000, 100, {1=-13.01}"
  })
  void onlyALaneThatTheLinkNeedsIsWeak(String powers, double linkGbps, String weak) {
    assertThat(qsfp28(powers).at(linkGbps).weakLanesDbm()).hasToString(weak);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0000 0000", "ffff ffff"})
  void aBlankLimitIsNone(String limits) {
    assertThat(qsfp28("01f4").with(3, 180, limits).at(100).minReceiveDbm()).isNull();
  }

  @Test
  void anyMemoryGivesPrintableTextAndFinitePowers() {
    var random = new Random(1);
    for (int i = 0; i < 3_000; i++) {
      var module = new FakeModule();
      for (int page : List.of(0, 1, 2, 3, 0x11, 0x51)) {
        if (page == 0 || random.nextInt(4) > 0) {
          random.nextBytes(module.page(page).array());
        }
      }
      PortCable.Transceiver read =
          module.with(0, 0, List.of("03", "11", "19").get(i % 3)).at(random.nextInt(800));

      assertThat(read.vendor() + read.partNumber() + read.serialNumber()).matches("\\P{C}{0,48}");
      assertThat(requireNonNullElse(read.receiveDbm(), List.<Double>of()))
          .allMatch(dbm -> dbm >= -40 && dbm < 9)
          .containsAll(read.weakLanesDbm().values());
    }
  }

  @Test
  void aSlowModuleIsLeftOutAndALaterReadingAddsIt(@TempDir Path root) throws IOException {
    SystemFiles files =
        new FakeSysfs(root)
            .with("sys/class/infiniband/dev0/ports/1/link_layer", "Ethernet")
            .with("sys/class/infiniband/dev0/parent", "eth0")
            .with("sys/class/net/eth0/speed", "50000")
            .files();
    Port port = new HostReader(files).read("host").ports().getFirst();
    var memory = new CompletableFuture<ModuleMemory>();

    var first = new PortModules(files, List.of(port), _ -> memory.join());
    first.finish(Duration.ZERO);
    assertThat(first.addTo(port, _ -> Optional.empty())).isEqualTo(port);

    memory.complete(qsfp28("2710"));
    var later = new PortModules(files, List.of(port), _ -> qsfp28("2710"));
    later.finish(Duration.ofMinutes(1));
    assertThat(later.addTo(port, _ -> Optional.empty()).cables())
        .containsExactly(new PortCable("eth0", null, qsfp28("2710").at(50)));
  }
}

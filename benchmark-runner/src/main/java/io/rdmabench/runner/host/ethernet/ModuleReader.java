package io.rdmabench.runner.host.ethernet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.system.DeviceText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a module's identity, optical power and temperature, by SFF-8472, SFF-8636 or CMIS. It asks
 * for few bytes, and never for the latched flags, which a read would clear.
 *
 * @param linkGbps the port's speed, which tells how many lanes of a QSFP it needs
 */
record ModuleReader(ModuleMemory memory, double linkGbps) {
  private static final int SFP_DIAGNOSTICS_ADDRESS = 0x51;
  private static final int TEXT_BYTES = 16;

  /** From here on, the codes of a QSFP's and a CMIS module's technology are those of copper. */
  private static final int FIRST_COPPER = 0xa;

  private static final int LAST_COPPER = 0xf;

  /** Bytes that were read, addressed as the standards do. */
  private record Block(int start, ByteBuffer bytes) {
    int at(int offset) {
      return Byte.toUnsignedInt(bytes.get(offset - start));
    }

    boolean hasBit(int offset, int bit) {
      return (at(offset) >> bit & 1) == 1;
    }

    int word(int offset) {
      return at(offset) << Byte.SIZE | at(offset + 1);
    }

    String text(int offset) {
      return DeviceText.of(UTF_8.decode(bytes.slice(offset - start, TEXT_BYTES)).toString());
    }

    /** Power is in tenths of a microwatt. No light at all is given as one of them, -40 dBm. */
    double dbm(int offset) {
      return Math.round(1000 * Math.log10(Math.max(1, word(offset)) / 1e4)) / 100.0;
    }

    List<Double> dbmOfLanes(int offset, int lanes) {
      return IntStream.range(0, lanes).mapToObj(lane -> dbm(offset + 2 * lane)).toList();
    }

    /**
     * Of the two limits at which it warns, the upper comes first. Some modules leave them blank.
     */
    Optional<Double> lowerLimitDbm() {
      boolean isSet = word(start + 2) > 0 && word(start + 2) < word(start);
      return isSet ? Optional.of(dbm(start + 2)) : Optional.empty();
    }
  }

  private record Light(
      List<Double> receiveDbm,
      @Nullable List<Double> transmitDbm,
      Optional<Double> minReceiveDbm,
      int lanesInUse) {}

  private enum Standard {
    Sff8472,
    Sff8636,
    Cmis,
    Unknown;

    /** A module's first byte is its type, of SFF-8024. */
    static Standard of(int type) {
      return switch (type) {
        case 0x03 -> Sff8472;
        case 0x0c, 0x0d, 0x11 -> Sff8636;
        case 0x18, 0x19, 0x1b, 0x1e, 0x1f, 0x20 -> Cmis;
        default -> Unknown;
      };
    }
  }

  Optional<PortCable.Transceiver> read() {
    return page(0, 0, 2).flatMap(this::read);
  }

  /** In 1/256 of a degree. A module with no sensor, such as a copper cable, has zero there. */
  Optional<Double> celsius() {
    return page(0, 0, 0)
        .flatMap(
            head ->
                switch (Standard.of(head.at(0))) {
                  case Sff8472 ->
                      page(0, 92, 92)
                          .filter(ModuleReader::calibratesItself)
                          .flatMap(_ -> read(SFP_DIAGNOSTICS_ADDRESS, 0, 96, 97));
                  case Sff8636 -> page(0, 22, 23);
                  case Cmis -> page(0, 14, 15);
                  case Unknown -> Optional.<Block>empty();
                })
        .map(block -> (short) block.word(block.start()))
        .filter(raw -> raw != 0 && raw != -1)
        .map(raw -> raw / 256.0);
  }

  private static boolean calibratesItself(Block sfp) {
    return sfp.hasBit(92, 6) && sfp.hasBit(92, 5);
  }

  private Optional<PortCable.Transceiver> read(Block head) {
    return switch (Standard.of(head.at(0))) {
      case Sff8472 -> page(0, 20, 92).map(id -> module(id, 20, 40, 68, sfp(id)));
      case Sff8636 -> page(0, 140, 222).map(id -> module(id, 148, 168, 196, qsfp(head, id)));
      case Cmis -> page(0, 129, 212).map(id -> module(id, 129, 148, 166, cmis(head, id)));
      case Unknown -> Optional.empty();
    };
  }

  private static PortCable.Transceiver module(
      Block id, int vendor, int partNumber, int serialNumber, Optional<Light> light) {
    return new PortCable.Transceiver(
        id.text(vendor),
        id.text(partNumber),
        id.text(serialNumber),
        light.map(Light::receiveDbm).orElse(null),
        light.map(Light::transmitDbm).orElse(null),
        light.flatMap(Light::minReceiveDbm).orElse(null),
        light.map(Light::lanesInUse).orElse(null));
  }

  /** Only a module that calibrates its own readings gives them as powers. */
  private Optional<Light> sfp(Block id) {
    if (!calibratesItself(id)) {
      return Optional.empty();
    }
    return read(SFP_DIAGNOSTICS_ADDRESS, 0, 102, 105)
        .map(
            power ->
                new Light(
                    power.dbmOfLanes(104, 1),
                    power.dbmOfLanes(102, 1),
                    read(SFP_DIAGNOSTICS_ADDRESS, 0, 36, 39).flatMap(Block::lowerLimitDbm),
                    1));
  }

  private Optional<Light> qsfp(Block head, Block id) {
    if (id.at(147) >> 4 >= FIRST_COPPER) {
      return Optional.empty();
    }
    boolean hasPages = !head.hasBit(2, 2);
    double laneGbaud = id.at(140) == 0xff ? id.at(222) * 0.25 : id.at(140) * 0.1;
    return page(0, 34, 57)
        .map(
            power ->
                new Light(
                    power.dbmOfLanes(34, 4),
                    id.hasBit(220, 2) ? power.dbmOfLanes(50, 4) : null,
                    hasPages ? page(3, 180, 183).flatMap(Block::lowerLimitDbm) : Optional.empty(),
                    laneGbaud == 0 ? 1 : Math.clamp(Math.round(linkGbps / laneGbaud), 1, 4)));
  }

  private Optional<Light> cmis(Block head, Block id) {
    boolean isCopper = id.at(212) >= FIRST_COPPER && id.at(212) <= LAST_COPPER;
    boolean hasPages = !head.hasBit(2, 7);
    Block monitors = isCopper || !hasPages ? null : page(1, 160, 160).orElse(null);
    if (monitors == null || !monitors.hasBit(160, 2)) {
      return Optional.empty();
    }
    return page(0x11, 154, 206)
        .map(
            lanes ->
                new Light(
                    lanes.dbmOfLanes(186, 8),
                    monitors.hasBit(160, 1) ? lanes.dbmOfLanes(154, 8) : null,
                    page(2, 196, 199).flatMap(Block::lowerLimitDbm),
                    mediaLanesOf(lanes.at(206) >> 4)));
  }

  /** The first eight applications have four bytes each from 86 on. The third counts the lanes. */
  private int mediaLanesOf(int application) {
    int offset = 86 + 4 * (application - 1) + 2;
    return application < 1 || application > 8
        ? 1
        : page(0, offset, offset).map(it -> Math.clamp(it.at(offset) & 0xf, 1, 8)).orElse(1);
  }

  private Optional<Block> page(int page, int first, int last) {
    return read(ModuleMemory.MAIN_ADDRESS, page, first, last);
  }

  private Optional<Block> read(int i2cAddress, int page, int first, int last) {
    return memory
        .read(i2cAddress, page, first, last - first + 1)
        .map(bytes -> new Block(first, ByteBuffer.wrap(bytes)));
  }
}

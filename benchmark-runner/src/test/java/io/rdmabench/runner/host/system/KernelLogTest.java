package io.rdmabench.runner.host.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.model.host.KernelLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KernelLogTest {
  private static final KernelPatterns BUILT_IN = KernelPatterns.load();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Rdma | mlx5_core 0000:1a:00.0: wait_func:1137:(pid 9): CREATE_QP(0x500) timeout. Will"
            + " cause a leak of a command resource",
        "Rdma | mlx5_core 0000:1a:00.0: Port module event[error]: module 0, Cable error, High"
            + " Temperature",
        "Rdma | infiniband mlx5_0: dump_cqe:272:(pid 0): WC error: 4, Message: local protection"
            + " error",
        "Pcie | pcieport 0000:00:02.0: AER: Corrected error received: 0000:1a:00.0",
        "Iommu | DMAR: [DMA Read NO_PASID] Request device [1a:00.0] fault addr 0x7f000000",
        "Iommu | mlx5_core 0000:1a:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0010]",
        "Gpu | NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.",
        "Gpu | amdgpu 0000:c1:00.0: amdgpu: GPU reset begin!",
        " | pcieport 0000:00:02.0: AER: enabled with IRQ 27",
        " | pcieport 0000:00:02.0: DPC: error containment capabilities: Int Msg #0",
        " | DMAR: Default domain, interrupt remapping on",
        " | mlx5_core 0000:1a:00.0: Port module event: module 1, Cable unplugged",
        "Storage | nvme nvme1: SEND for CQE 0x00ab failed with status transport retry counter"
            + " exceeded (12)",
        "Storage | nvmet_rdma: RDMA READ for CQE 0x00ab failed with status remote access error"
            + " (10).",
        "Storage | rpcrdma: Recv: local length error (1/0x32)",
        "Storage | svcrdma: failed to send reply chunks, rc=-5",
        "Storage | iser: iser_err_comp: command failure: local protection error (4) vend_err 0x52",
        "Storage | isert: isert_print_wc: send failure: invalid request error (9) vend_err 8a",
        "Storage | scsi host1: ib_srp: failed RECV status WR flushed (5) for CQE 00ab",
        "Storage | ksmbd: smb_direct: Recv error. status='local length error (1)' opcode=0",
        "Storage | CIFS: VFS: _smbd_get_connection:1634 rdma_connect failed port=445",
        " | CIFS: VFS: _smbd_get_connection:1634 rdma_connect failed port=5445",
        " | rpcrdma: connection to 10.0.0.9:20049 closed (-103)",
        "Storage | svcrdma: could not post a receive buffer, err=-12.",
        "Rdma | bnxt_en 0000:12:00.0 bnxt_re0: Failed to modify HW QP",
        "Rdma | bnxt_en 0000:12:00.0: QPLIB: bnxt_re_is_fw_stalled: FW STALL Detected.",
        "Storage | LNetError: 7:0:(o2iblnd_cb.c:3442:kiblnd_check_conns()) Timed out RDMA with"
            + " 10.0.0.1@o2ib",
        " | nvme nvme0: I/O 12 QID 3 timeout, aborting",
        " | LNetError: 7:0:(socklnd_cb.c:1:ksocknal_recv_hello()) Error -104",
        " | mlx5_core 0000:1a:00.0: mlx5_cmd_out_err:808:(pid 9): ACCESS_REG(0x805) op_mod(0x1)"
            + " failed, status bad parameter(0x3), syndrome (0x6c4d48), err(-22)",
        " | ib_srpt MAD registration failed for mlx5_0-1.",
        " | EXT4-fs error (device sda1)"
      })
  void errorsMatchAndNoticesDoNot(KernelLine.Kind kind, String line) {
    assertThat(BUILT_IN.kindOf(line)).isEqualTo(Optional.ofNullable(kind));
  }

  @Test
  void aFloodIsCountedAndALongLineIsCut() {
    Stream<String> flood =
        IntStream.range(0, 500)
            .mapToObj(
                i ->
                    "3,%d,1000,-;DMAR: Request device [1a:00.0] fault addr 0x7f%06x"
                        .formatted(i, i));
    List<KernelLine> lines =
        KernelLog.select(
            Stream.concat(flood, Stream.of("NVRM: Xid " + "x".repeat(5000))), BUILT_IN, null);
    assertThat(lines)
        .map(KernelLine::count, line -> line.text().length())
        .containsExactly(tuple(500, 52), tuple(1, 240));
    assertThat(
            KernelLog.select(
                IntStream.range(0, 50).mapToObj(i -> "NVRM: Xid " + i), BUILT_IN, null))
        .hasSize(5)
        .last()
        .extracting(KernelLine::text)
        .isEqualTo("NVRM: Xid 49");
  }

  @Test
  void aFloodOfOneKindHidesNoOtherAndItsProcessesAreOneFault() {
    Stream<String> log =
        Stream.of(
                IntStream.range(0, 30)
                    .mapToObj(
                        pid ->
                            "mlx5_core 0000:1a:00.0: wait_func:1137:(pid %d): timeout"
                                .formatted(pid)),
                IntStream.range(0, 50).mapToObj(i -> "NVRM: Xid " + i))
            .flatMap(lines -> lines);
    List<KernelLine> lines = KernelLog.select(log, BUILT_IN, null);
    assertThat(lines)
        .filteredOn(line -> line.kind() == KernelLine.Kind.Rdma)
        .map(KernelLine::count)
        .containsExactly(30);
    assertThat(lines.stream().mapToLong(KernelLine::totalLines).sum()).isEqualTo(80);
  }

  @Test
  void aGraveLineOutlastsRoutineOnes() {
    Stream<String> log =
        Stream.concat(
            Stream.of("mlx5_core 0000:1a:00.0: device's health compromised"),
            IntStream.range(0, 20)
                .mapToObj(i -> "mlx5_core 0000:1a:00.0: command " + i + " failed"));
    List<KernelLine> lines = KernelLog.select(log, BUILT_IN, null);

    assertThat(lines).hasSize(5).anyMatch(line -> line.text().endsWith("compromised"));
    assertThat(lines.stream().mapToLong(KernelLine::totalLines).sum()).isEqualTo(21);
  }

  @Test
  void anAdministratorsPatternsAddAndSilence() {
    var patterns =
        new KernelPatterns(
            Stream.concat(
                    KernelPatterns.parse(
                        "\ufeff# ours\r\n\r\nrdma  ^ourcard: .* bad\r\nIgnore Xid .*: 13,\r\n", "x")
                        .stream(),
                    BUILT_IN.rules().stream())
                .toList());
    assertThat(
            Stream.of("ourcard: so bad", "NVRM: Xid (PCI): 13, x", "NVRM: Xid (PCI): 79, x")
                .map(patterns::kindOf))
        .containsExactly(
            Optional.of(KernelLine.Kind.Rdma), Optional.empty(), Optional.of(KernelLine.Kind.Gpu));
    assertThatThrownBy(() -> KernelPatterns.parse("\nDisk sda", "the file"))
        .hasMessageContainingAll("the file, line 2", "Disk sda", "Rdma, Pcie");
    assertThatThrownBy(() -> KernelPatterns.parse("Gpu (", "the file"))
        .hasMessageContainingAll("line 1", "Unclosed group");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readingTheHostAgainSkipsALineOnlyIfNothingIsBeingMeasured(
      boolean measures, @TempDir Path folder) throws IOException {
    String line = "NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.";
    String log = Files.createFile(folder.resolve("kmsg")).toString();
    KernelLog.liveHistory(log, BUILT_IN, null);

    try (var _ = measures ? KernelLog.holdPosition() : null) {
      Files.writeString(Path.of(log), line);

      assertThat(KernelLog.liveHistory(log, BUILT_IN, null).orElseThrow())
          .map(KernelLine::text)
          .containsExactly(line);
      assertThat(KernelLog.newLines().orElseThrow()).hasSize(measures ? 1 : 0);
    }
  }
}

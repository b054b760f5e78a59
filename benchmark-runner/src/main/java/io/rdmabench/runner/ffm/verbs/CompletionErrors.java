package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeMemory;

/** Explains each {@code ibv_wc_status}, with its likely cause. */
final class CompletionErrors {
  private static final String SEE_KERNEL_LOGS =
      "Read the kernel log of both hosts for driver, firmware or PCIe errors.";
  private static final String MEMORY_FAULT =
      "The card could not reach registered memory. Check the kernel log for IOMMU faults; with GPU"
          + " memory, check that PCIe ACS is off.";

  private CompletionErrors() {}

  static MeasurementException explain(int status, int vendorError) {
    String vendor = vendorError == 0 ? "" : ", vendor error 0x%x".formatted(vendorError);
    String codes = " (completion status %d%s).".formatted(status, vendor);
    return switch (status) {
      case Verbs.IBV_WC_RETRY_EXC_ERR, Verbs.IBV_WC_RESP_TIMEOUT_ERR ->
          new MeasurementException(
              Cause.Unreachable,
              "The peer never acknowledged" + codes,
              Reason.Unreachable.remedy());
      case Verbs.IBV_WC_RNR_RETRY_EXC_ERR ->
          failure(
              "The peer had no receive buffer ready" + codes,
              "Check that the peer's runner gets CPU time.");
      case Verbs.IBV_WC_LOC_LEN_ERR ->
          failure(
              "A message was longer than the port or the receive buffer allows" + codes,
              "Use a smaller message; on UD it must fit the MTU.");
      case Verbs.IBV_WC_LOC_QP_OP_ERR ->
          failure(
              "The card rejected a work request" + codes,
              "Check that the card offers this operation on this transport, and try inlineBytes:"
                  + " 0.");
      case Verbs.IBV_WC_LOC_PROT_ERR, Verbs.IBV_WC_LOC_ACCESS_ERR, Verbs.IBV_WC_MW_BIND_ERR ->
          failure("The card was denied access to the local buffer" + codes, MEMORY_FAULT);
      case Verbs.IBV_WC_REM_ACCESS_ERR ->
          failure("The peer's card was denied access to its buffer" + codes, MEMORY_FAULT);
      case Verbs.IBV_WC_WR_FLUSH_ERR ->
          failure(
              "The queue pair had already failed, and its work was discarded" + codes,
              "The port went down, the device was reset or the peer hung up. " + SEE_KERNEL_LOGS);
      case Verbs.IBV_WC_BAD_RESP_ERR ->
          failure(
              "The peer sent an unexpected response" + codes,
              "Check for two ports with one address, and for firmware that differs between the"
                  + " cards.");
      case Verbs.IBV_WC_REM_INV_REQ_ERR ->
          failure(
              "The peer refused the request as invalid" + codes,
              "Check that its card offers this operation, and that both ends agree on the MTU and"
                  + " on outstandingReads.");
      case Verbs.IBV_WC_REM_OP_ERR, Verbs.IBV_WC_REM_ABORT_ERR ->
          failure("The peer's card failed to carry out the operation" + codes, SEE_KERNEL_LOGS);
      case Verbs.IBV_WC_FATAL_ERR ->
          failure("The device reported a fatal error" + codes, SEE_KERNEL_LOGS);
      default ->
          failure(
              "The device failed a work request: "
                  + NativeMemory.stringAt(Verbs.LIBRARY.call("ibv_wc_status_str", status))
                  + codes,
              SEE_KERNEL_LOGS);
    };
  }

  static MeasurementException pollFailed(int result) {
    return failure(
        "The completion queue can no longer be read (ibv_poll_cq returned %d).".formatted(result),
        SEE_KERNEL_LOGS);
  }

  private static MeasurementException failure(String message, String remedy) {
    return new MeasurementException(Cause.CompletionError, message, remedy);
  }
}

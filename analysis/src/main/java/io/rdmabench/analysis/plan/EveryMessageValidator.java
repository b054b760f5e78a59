package io.rdmabench.analysis.plan;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.model.workload.Settings;

/** Refuses verifyEveryMessage in a test whose messages cannot all be checked. */
final class EveryMessageValidator {
  private EveryMessageValidator() {}

  static void check(TestSpec spec, Settings settings, PatternSpec pattern, FieldErrors errors) {
    if (!settings.verifyEveryMessage()) {
      return;
    }
    errors.addIf(
        !settings.verify(),
        "verify: false turns off the check that verifyEveryMessage asks for. Remove one of them.");
    errors.addIf(
        settings.measure() != Measure.Bandwidth,
        "verifyEveryMessage would add the time of its check to measure %s. Check the messages in a bandwidth test."
            .formatted(settings.measure()));
    errors.addIf(
        settings.transport() != Transport.RC,
        "verifyEveryMessage paces the sender with RDMA reads, which %s does not have. Use transport RC."
            .formatted(settings.transport()));
    errors.addIf(
        settings.operation().isAtomic(),
        "%s carries no payload for verifyEveryMessage to check. Remove it, or use a write, a send or a read."
            .formatted(settings.operation()));
    errors.addIf(
        pattern.type() == PatternSpec.Type.AllReduce,
        "with verifyEveryMessage an AllReduce would wait for the check, and not for its slowest"
            + " link. Use pattern AllToAll.");
    errors.addIf(
        settings.rateLimitPerSecond() != null,
        "with verifyEveryMessage a message waits for a checked slot, so it cannot be posted on time"
            + " for rateLimit. Remove one of them.");
    errors.addIf(
        settings.sharedReceiveQueue(),
        "verifyEveryMessage needs to know the slot in which each message lands, which a shared"
            + " receive queue leaves open. Remove sharedReceiveQueue.");
    errors.addIf(
        spec.postList() != null || spec.signalEvery() != null,
        "verifyEveryMessage posts and signals messages as their slots come free. Remove postList"
            + " and signalEvery.");
    errors.addIf(
        settings.measure() == Measure.Bandwidth && settings.txDepth() < CheckedLayout.MIN_TX_DEPTH,
        "verifyEveryMessage needs a txDepth of %d or more. Raise it from %d."
            .formatted(CheckedLayout.MIN_TX_DEPTH, settings.txDepth()));
  }
}

package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Cable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the spines to which most leaves have fewer cables than to their other spines. */
final class SpineChecks {
  /** A leaf's cables to one spine, and how many it has to each of the others. */
  private record Bundle(String leaf, String spine, List<Cable> cables, int usual) {
    int lacking() {
      return usual - cables.size();
    }
  }

  private SpineChecks() {}

  /** By the name of the spine. */
  static Map<String, CableIssue> of(Cabling cabling, List<Uplinked> leaves) {
    var issues = new LinkedHashMap<String, CableIssue>();
    leaves.stream()
        .flatMap(SpineChecks::bundlesOf)
        .collect(groupingBy(Bundle::spine))
        .forEach(
            (spine, bundles) -> {
              List<Bundle> thin = bundles.stream().filter(each -> each.lacking() > 0).toList();
              if (thin.size() > Math.max(1, leaves.size() / 2)
                  && thin.stream()
                      .flatMap(each -> each.cables().stream())
                      .anyMatch(cabling::matters)) {
                issues.put(spine, issueOf(spine, thin, thin.size() == bundles.size()));
              }
            });
    return issues;
  }

  private static Stream<Bundle> bundlesOf(Uplinked leaf) {
    int usual = leaf.usualCablesPerPeer();
    return leaf.uplinks().stream()
        .collect(groupingBy(cable -> cable.far().nodeName()))
        .entrySet()
        .stream()
        .map(
            each ->
                new Bundle(
                    each.getValue().getFirst().near().nodeName(),
                    each.getKey(),
                    each.getValue(),
                    usual));
  }

  private static CableIssue issueOf(String spine, List<Bundle> thin, boolean isThinToAll) {
    int lacking = thin.stream().mapToInt(Bundle::lacking).sum();
    String fact =
        "%s lacks %s, compared with the other switches above %s."
            .formatted(
                spine,
                Figures.count(lacking, "cable"),
                Words.list(thin.stream().map(Bundle::leaf).sorted(Words.NATURAL_ORDER).toList()));
    // Uplinks that do not divide by the number of spines leave each leaf one short at some spine.
    Reason reason =
        isThinToAll && lacking == thin.size() ? Reason.UnevenFabric : Reason.UplinkMissing;
    return new CableIssue(
        reason
            .about(
                Subject.RUN,
                fact,
                "Unless that is meant, check the free ports of that switch, and their cables.")
            .at(spine, null, null),
        "%s (%d fewer)".formatted(spine, lacking),
        lacking);
  }
}

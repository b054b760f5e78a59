package io.rdmabench.analysis.judge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.links.LinkInquiry;
import io.rdmabench.analysis.links.SlowLinks;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.analysis.switches.SwitchPort;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Problem;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/** Writes one finding for each slow link between two switches, and says where other paths go. */
final class LinkFindings {
  private static final int MAX_QUOTED = 3;

  private static final String CABLE_REMEDY =
      "Look for errors and a lower speed at both ends of that cable, and reseat or replace it. If"
          + " that does not help, try other ports of its two switches.";

  private LinkFindings() {}

  static List<Finding> of(List<SlowLinks> all) {
    return all.stream()
        .collect(groupingBy(LinkFindings::placeOf, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(LinkFindings::findingOf)
        .toList();
  }

  /** A sentence that starts with a space, or nothing. */
  static String describe(Fault fault, LinkInquiry.Trail trail) {
    String links = trail.links().stream().map(SwitchLink::label).collect(joining(" and then "));
    if (!trail.routers().isEmpty()) {
      return " Probes on that path reach %s, and the next router does not answer."
          .formatted(Words.list(trail.routers()));
    } else if (trail.links().isEmpty()) {
      return "";
    }
    return fault.scope() == Fault.Scope.PAIR
        ? " All slow flows of %s go %s, and no fast flow does, so it is that port or that link. A run with another such port on its leaf tells them apart."
            .formatted(
                fault.examination().criteria().fabric().port(fault.port()).endpoint().label(),
                links)
        : " Its data goes %s.".formatted(links);
  }

  /** A router has an address on each of its links, so one cable of a leaf may go by several. */
  private static Object placeOf(SlowLinks slow) {
    SwitchPort lower = slow.cables().getFirst().lower();
    return slow.cables().size() == 1 && lower.port() == null ? lower : Set.copyOf(slow.cables());
  }

  private static Finding findingOf(List<SlowLinks> alike) {
    // Seen from the leaf, the router's address is the one on this very cable.
    SlowLinks slow =
        alike.stream()
            .filter(each -> each.links().getFirst().upwards())
            .findFirst()
            .orElse(alike.getFirst());
    Examination exam = slow.fault().examination();
    Subject subject = Quotes.subjectOf(exam, slow.fault().typical());
    Problem problem = slow.fault().typical().problem();
    if (problem != null) {
      SwitchLink cable = slow.cables().getFirst();
      return at(
          cable,
          problem
              .reason()
              .about(
                  subject,
                  "The cable between %s and %s drops what it gets: %s that need it fail, and none works. %s"
                      .formatted(
                          cable.lower().label(),
                          cable.upper().label(),
                          Figures.count(slow.across().size(), "pair"),
                          Quotes.of(exam, slow.fault().typical())),
                  CABLE_REMEDY));
    }
    String evidence =
        " "
            + Quotes.of(exam, slow.fault().typical())
            + (slow.clue() == null ? "" : " " + slow.clue())
            + quote(" Alone across it: %s.", exam, slow.across())
            + quote(" Around it: %s.", exam, slow.around());
    if (slow.cables().size() > 1) {
      String links = Words.list(slow.links().stream().map(SwitchLink::label).toList());
      return Reason.SlowPath.about(
          subject,
          "One of the links %s is slow, and no flow of this run crosses one without the other."
                  .formatted(links)
              + evidence,
          "Look for errors and a lower speed at the ends of these cables. A run with a node on a"
              + " third leaf tells them apart.");
    }
    SwitchLink link = slow.links().getFirst();
    List<String> others =
        alike.stream()
            .map(each -> each.links().getFirst())
            .filter(each -> !each.cable().equals(link.cable()))
            .map(SwitchLink::label)
            .distinct()
            .toList();
    String also =
        others.isEmpty()
            ? ""
            : " So is the link %s, which may be the same cable under another of its router's addresses."
                .formatted(Words.list(others));
    return at(
        link,
        Reason.SlowPath.about(
            subject,
            "The link %s is slow.".formatted(link.label()) + also + evidence,
            CABLE_REMEDY));
  }

  private static Finding at(SwitchLink link, Finding finding) {
    return finding.at(
        link.lower().name(),
        link.lower().port(),
        Finding.Hardware.ofFarEnd(link.upper().name(), link.upper().port()));
  }

  private static String quote(String format, Examination exam, List<Reading> readings) {
    List<String> quoted =
        readings.stream().limit(MAX_QUOTED).map(each -> Quotes.ofFlow(exam, each)).toList();
    return quoted.isEmpty() ? "" : format.replace("%s", String.join("; ", quoted));
  }
}

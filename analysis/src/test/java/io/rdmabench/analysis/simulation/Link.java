package io.rdmabench.analysis.simulation;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** One direction of anything that has a rate. Lower a field to plant a fault; 0 Gb/s drops all. */
public final class Link {
  public double gbps;
  public int mtuBytes = 4096;

  /** In this share of the readings it carries only {@link #lowShare} of its rate. */
  public double chanceOfLow;

  public double lowShare = 0.5;

  /** Whether it stops for a moment in every reading. */
  public boolean stalls;

  private double leftGbps;
  private int users;
  private final List<Integer> flows = new ArrayList<>();

  /** Both directions. Up is away from the host's memory. */
  public record Duplex(Link up, Link down) {
    static Duplex of(double gbps) {
      return new Duplex(new Link(gbps), new Link(gbps));
    }

    public void change(Consumer<Link> change) {
      change.accept(up);
      change.accept(down);
    }

    public void slow(double share) {
      change(link -> link.gbps *= share);
    }
  }

  private record Offer(Link link, double gbps) {}

  Link(double gbps) {
    this.gbps = gbps;
  }

  /** Max-min fairness: fill the tightest link, fix the flows that cross it, and go on. */
  static double[] share(List<List<Link>> paths, SplittableRandom random) {
    var used = new ArrayList<Link>();
    for (int i = 0; i < paths.size(); i++) {
      for (Link link : paths.get(i)) {
        if (link.users++ == 0) {
          link.leftGbps =
              link.gbps
                  * (link.chanceOfLow > 0 && random.nextDouble() < link.chanceOfLow
                      ? link.lowShare
                      : 1);
          link.flows.clear();
          used.add(link);
        }
        link.flows.add(i);
      }
    }
    var offers = new PriorityQueue<Offer>(comparingDouble(Offer::gbps));
    used.forEach(link -> offers.add(link.offer()));
    double[] gbps = new double[paths.size()];
    while (!offers.isEmpty()) {
      Offer tightest = offers.remove();
      Link link = tightest.link();
      // An offer only rises as flows are fixed, so an outdated one goes back in.
      if (link.users > 0 && link.offer().gbps() > tightest.gbps()) {
        offers.add(link.offer());
      } else if (link.users > 0) {
        link.flows.stream()
            .filter(flow -> gbps[flow] == 0)
            .forEach(
                flow -> {
                  gbps[flow] = tightest.gbps();
                  paths.get(flow).forEach(crossed -> crossed.take(tightest.gbps()));
                });
      }
    }
    return gbps;
  }

  private Offer offer() {
    return new Offer(this, leftGbps / users);
  }

  private void take(double takenGbps) {
    leftGbps -= takenGbps;
    users--;
  }
}

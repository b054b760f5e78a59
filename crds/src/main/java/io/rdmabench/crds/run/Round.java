package io.rdmabench.crds.run;

import java.time.Instant;
import java.util.List;

/**
 * A set of pairs that are measured at once.
 *
 * @param number counts from 1, and skips a round that has no pair left
 * @param clients the nodes that have steps in it, all of which must say that they have finished
 * @param retestPass 0 while the patterns run; then 1 for the first set of retests, and so on
 * @param retests the rounds that remain of this pass, starting with this one
 */
public record Round(
    int number, Instant deadline, List<String> clients, int retestPass, List<List<Bout>> retests) {
  public Round endingBy(Instant deadline) {
    return new Round(number, deadline, clients, retestPass, retests);
  }
}

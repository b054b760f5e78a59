package io.rdmabench.analysis.fabric;

/**
 * A port, or a part of a node's pool, that takes no part in a run and is not known to be faulty.
 *
 * @param label such as mlx5_3
 */
public record UntestedPort(String node, String label, Cause cause) {
  /** Why it is not tested. */
  public enum Cause {
    /** The port is of another kind than the rails, was not declared, or was never cabled. */
    ON_NO_RAIL,
    CANNOT_BE_OPENED,
    /** Other pods hold these units of the pool, or they are unhealthy. */
    WITHHELD,
    /** The resource that the runners request grants no more than half of the cards. */
    NOT_GRANTED,
    /** No port of its card has a link, and most nodes have such a card. */
    CARD_WITHOUT_LINK,
    BOND_MEMBER_DOWN
  }
}

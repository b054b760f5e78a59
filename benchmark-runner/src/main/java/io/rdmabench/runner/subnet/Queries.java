package io.rdmabench.runner.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.ffm.umad.MadAgent;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Sends queries in order, a few at a time, and asks again where no answer comes. */
final class Queries implements AutoCloseable {
  /** As in ibnetdiscover. A switch drops the subnet management packets that it cannot hold. */
  static final int MAX_IN_FLIGHT = 2;

  static final int TRIES = 3;

  private static final Duration TIMEOUT = Duration.ofMillis(250);

  /** The kernel reports each timeout. This is for when even that report fails to come. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  private final MadAgent agent;
  private final QueryBudget budget;
  private final Deque<Pending> waiting = new ArrayDeque<>();
  private final Map<Integer, Pending> inFlight = new HashMap<>();
  private final Set<Target> silent = new HashSet<>();
  private int transaction;
  private boolean wasCutShort;

  private record Target(List<Integer> path, int lid) {}

  private record Pending(Get query, Consumer<ByteBuffer> onAnswer, int tries) {
    Target target() {
      return new Target(query.path(), query.lid());
    }
  }

  Queries(MadAgent agent, QueryBudget budget) {
    this.agent = agent;
    this.budget = budget;
  }

  /** Queues a query. Its handler is called only if it is answered, and may queue more. */
  void ask(Get query, Consumer<ByteBuffer> onAnswer) {
    waiting.add(new Pending(query, onAnswer, TRIES));
  }

  Optional<ByteBuffer> answerTo(Get query) {
    var answers = new ArrayList<ByteBuffer>();
    ask(query, answers::add);
    awaitAnswers();
    return answers.stream().findFirst();
  }

  /** Works off the queue, or drops it once the budget is spent. */
  void awaitAnswers() {
    while (!waiting.isEmpty() || !inFlight.isEmpty()) {
      if (waiting.isEmpty() || inFlight.size() == MAX_IN_FLIGHT) {
        receive();
      } else if (budget.isSpent()) {
        wasCutShort = true;
        waiting.clear();
      } else {
        send(waiting.remove());
      }
    }
  }

  boolean wasCutShort() {
    return wasCutShort;
  }

  /** The LIDs that left a query and all its retries unanswered. */
  List<Integer> silentLids() {
    return silent.stream().map(Target::lid).toList();
  }

  private void send(Pending pending) {
    if (silent.isEmpty() || !silent.contains(pending.target())) {
      budget.awaitTurn();
      agent.send(pending.query(), ++transaction, TIMEOUT);
      inFlight.put(transaction, pending);
    }
  }

  private void receive() {
    Instant lostAt = budget.now().plus(LONGEST_WAIT);
    Optional<MadAgent.Reply> reply;
    do {
      reply = agent.receive(TIMEOUT).filter(each -> inFlight.containsKey(each.transaction()));
    } while (reply.isEmpty() && budget.now().isBefore(lostAt));
    if (reply.isEmpty()) {
      inFlight.values().forEach(this::retry);
      inFlight.clear();
      return;
    }
    Pending pending = requireNonNull(inFlight.remove(reply.get().transaction()));
    if (reply.get().status() == MadAgent.Status.Answered) {
      pending.onAnswer().accept(reply.get().data());
    } else if (reply.get().status() == MadAgent.Status.Unanswered) {
      retry(pending);
    }
  }

  /** A node that stays silent is asked nothing more, since each query would wait as long. */
  private void retry(Pending pending) {
    if (pending.tries() > 1) {
      waiting.addFirst(new Pending(pending.query(), pending.onAnswer(), pending.tries() - 1));
    } else if (!pending.query().attribute().isVendorSpecific()) {
      silent.add(pending.target());
    }
  }

  @Override
  public void close() {
    agent.close();
  }
}

package io.rdmabench.model.timeline;

import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A figure for some rounds, in their order. A burn-in has millions, so each takes eight bytes. */
public final class ByRound {
  private int[] rounds = new int[2];
  private float[] values = new float[2];
  private int size;

  /** Sets a round's figure, or combines it with the one that it has. */
  public void merge(int round, double value, DoubleBinaryOperator combine) {
    int index = Arrays.binarySearch(rounds, 0, size, round);
    if (index >= 0) {
      values[index] = (float) combine.applyAsDouble(values[index], value);
      return;
    }
    index = -index - 1;
    if (size == rounds.length) {
      rounds = Arrays.copyOf(rounds, size + size / 2 + 1);
      values = Arrays.copyOf(values, rounds.length);
    }
    System.arraycopy(rounds, index, rounds, index + 1, size - index);
    System.arraycopy(values, index, values, index + 1, size - index);
    rounds[index] = round;
    values[index] = (float) value;
    size++;
  }

  public IntStream rounds() {
    return Arrays.stream(rounds, 0, size);
  }

  public OptionalDouble at(int round) {
    int index = Arrays.binarySearch(rounds, 0, size, round);
    return index < 0 ? OptionalDouble.empty() : OptionalDouble.of(values[index]);
  }

  /** The figures from the first round up to, and not including, the second. */
  DoubleStream between(int from, int to) {
    return IntStream.range(indexFrom(from), indexFrom(to)).mapToDouble(index -> values[index]);
  }

  private int indexFrom(int round) {
    int index = Arrays.binarySearch(rounds, 0, size, round);
    return index < 0 ? -index - 1 : index;
  }
}

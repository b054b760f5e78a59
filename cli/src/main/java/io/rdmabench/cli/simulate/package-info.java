/** A first try with no hardware: the real planner, judge and report on a made-up fabric. */
@NullMarked
package io.rdmabench.cli.simulate;

import org.jspecify.annotations.NullMarked;

/** Turns a spec into a plan, with every default filled in, or refuses it with every error found. */
@NullMarked
package io.rdmabench.analysis.plan;

import org.jspecify.annotations.NullMarked;

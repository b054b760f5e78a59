/** Finds the cause of each low reading: chooses the experiments, and reads what they showed. */
@NullMarked
package io.rdmabench.analysis.experiment;

import org.jspecify.annotations.NullMarked;

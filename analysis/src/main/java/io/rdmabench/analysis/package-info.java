/**
 * Pure functions of a run's state: which nodes, what to do next, and the verdict. Nothing here does
 * I/O.
 */
@NullMarked
package io.rdmabench.analysis;

import org.jspecify.annotations.NullMarked;

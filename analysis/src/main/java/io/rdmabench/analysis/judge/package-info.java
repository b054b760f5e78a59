/** Grades the table of results, locates faults, chooses retests and gives the verdict. */
@NullMarked
package io.rdmabench.analysis.judge;

import org.jspecify.annotations.NullMarked;

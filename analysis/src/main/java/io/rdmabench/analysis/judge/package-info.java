/** Grades the table of results, writes the findings about it, and gives the verdict. */
@NullMarked
package io.rdmabench.analysis.judge;

import org.jspecify.annotations.NullMarked;

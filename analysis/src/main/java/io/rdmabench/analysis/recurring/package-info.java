/** What a schedule runs and when, and what it remembers of each of its nodes. */
@NullMarked
package io.rdmabench.analysis.recurring;

import org.jspecify.annotations.NullMarked;

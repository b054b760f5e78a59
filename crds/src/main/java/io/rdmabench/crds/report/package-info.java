/**
 * Results and verdicts, as they are stored and as {@code -o json} prints them. A figure that was
 * not measured is absent, never zero.
 */
@NullMarked
package io.rdmabench.crds.report;

import org.jspecify.annotations.NullMarked;

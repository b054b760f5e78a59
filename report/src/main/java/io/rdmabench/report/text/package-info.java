/** The report as text for a terminal. */
@NullMarked
package io.rdmabench.report.text;

import org.jspecify.annotations.NullMarked;

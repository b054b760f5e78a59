/** The report as one HTML page that works offline. */
@NullMarked
package io.rdmabench.report.html;

import org.jspecify.annotations.NullMarked;

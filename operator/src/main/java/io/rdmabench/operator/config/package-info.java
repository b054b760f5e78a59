/** The operator's settings from the chart, and leader election. */
@NullMarked
package io.rdmabench.operator.config;

import org.jspecify.annotations.NullMarked;

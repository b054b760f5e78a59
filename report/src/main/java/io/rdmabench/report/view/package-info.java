/** What the formats share: tables and escaped text. */
@NullMarked
package io.rdmabench.report.view;

import org.jspecify.annotations.NullMarked;

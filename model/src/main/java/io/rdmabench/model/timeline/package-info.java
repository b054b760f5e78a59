/** What each port and each pair did in each pass of a burn-in. */
@NullMarked
package io.rdmabench.model.timeline;

import org.jspecify.annotations.NullMarked;

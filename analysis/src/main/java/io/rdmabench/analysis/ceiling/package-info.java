/** What a flow crosses between memory and the fabric, and the payload that this allows. */
@NullMarked
package io.rdmabench.analysis.ceiling;

import org.jspecify.annotations.NullMarked;

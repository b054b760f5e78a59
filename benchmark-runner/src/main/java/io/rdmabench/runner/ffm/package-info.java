/**
 * The native boundary: all use of FFM is in this package. Pointers are plain longs, and a {@code
 * Scope} owns what they point to.
 */
@NullMarked
package io.rdmabench.runner.ffm;

import org.jspecify.annotations.NullMarked;

/**
 * Calls into C. All use of java.lang.foreign is in this package and those below it. Pointers are
 * plain longs, and a {@code NativeScope} owns what they point to.
 */
@NullMarked
package io.rdmabench.runner.ffm;

import org.jspecify.annotations.NullMarked;

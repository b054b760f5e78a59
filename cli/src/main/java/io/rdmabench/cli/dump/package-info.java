/** Reads the saved output of ibnetdiscover and iblinkinfo. */
@NullMarked
package io.rdmabench.cli.dump;

import org.jspecify.annotations.NullMarked;

/** The checks of rdmabench doctor. */
@NullMarked
package io.rdmabench.cli.doctor;

import org.jspecify.annotations.NullMarked;

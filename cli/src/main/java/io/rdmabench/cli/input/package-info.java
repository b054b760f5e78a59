/** Turns the files and flags that a user gives into specs and reports. */
@NullMarked
package io.rdmabench.cli.input;

import org.jspecify.annotations.NullMarked;

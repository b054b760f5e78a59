/** Reads from procfs and sysfs which transport a mount, a disk or a file server uses. */
@NullMarked
package io.rdmabench.runner.storage.transport;

import org.jspecify.annotations.NullMarked;

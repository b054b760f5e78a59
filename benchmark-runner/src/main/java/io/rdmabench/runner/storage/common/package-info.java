/** What block and file targets share: the cleanup record, commands with timeouts, and fio. */
@NullMarked
package io.rdmabench.runner.storage.common;

import org.jspecify.annotations.NullMarked;

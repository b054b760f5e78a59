/** Mounts NFS exports and SMB shares, and creates and removes the test's file. */
@NullMarked
package io.rdmabench.runner.storage.file;

import org.jspecify.annotations.NullMarked;

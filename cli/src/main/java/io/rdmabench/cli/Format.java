package io.rdmabench.cli;

/** The forms of output. */
enum Format {
  TEXT,
  JSON
}

package io.rdmabench.cli.launch;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The usual reasons why ssh, srun or the start of a runner fails, by what they print. The first
 * that fits counts. The patterns are narrow, since a banner may speak of passwords and timeouts.
 */
enum FailureCause {
  CHANGED_KEY(
      "HOST IDENTIFICATION HAS CHANGED",
      "Its host key is not the one that ssh knows.",
      "If the host was installed anew, check its new key and put that in known_hosts."),
  UNKNOWN_KEY(
      "Host key verification failed",
      "Its host key is not known.",
      "Log in once with ssh, and check the key that it shows. Or add the cluster's keys to"
          + " known_hosts."),
  NO_JOB(
      "^Access denied.*no active jobs",
      "It admits only users who have a job on it.",
      "Allocate the nodes, and use --slurm."),
  PASSWORD(
      "Permission denied \\(.*(password|keyboard-interactive)",
      "It took no key of yours, and asks for a password.",
      "Install your key there with ssh-copy-id. If the key has a passphrase, add it to ssh-agent."),
  NO_KEY(
      "Permission denied \\(|Too many authentication failures",
      "It took no key of yours.",
      "Check the user's name, and install your key there. If the key has a passphrase, add it to"
          + " ssh-agent."),
  EXPIRED(
      "^(WARNING: Your password has expired|Password change required|You are required to change)",
      "It wants a new password.",
      "Log in with ssh, and set one."),
  UNKNOWN_NAME(
      "Could not resolve hostname|Name or service not known",
      "Its name does not resolve.",
      "Check the spelling, and the leading zeros of a range."),
  REFUSED(
      "Connection refused",
      "Nothing listens on its ssh port.",
      "Check that sshd runs there, and the Port in ~/.ssh/config."),
  NO_ANSWER(
      "(Connection|Operation)( to .*)? timed out|No route to host|Network is unreachable",
      "It does not answer.",
      "Check that it is up, and that this machine can reach it."),
  DROPPED(
      "_exchange_identification|Connection (closed|reset) by \\S+ port",
      "The connection was closed before the login, again and again.",
      "Check sshd's log there and on any jump host. If MaxStartups is the cause, lower --fanout."),
  FULL(
      "No space left on device|quota exceeded",
      "Its disk is full, or your quota is used up.",
      "Make room for 300 MiB in ~/.cache there, or name another folder in"
          + " RDMABENCH_CACHE_DIRECTORY."),
  CACHE(
      "^The cache |^(mkdir|mktemp|chmod): ",
      "There is no safe place for a copy of rdmabench.",
      "Name a folder that only you can write to in RDMABENCH_CACHE_DIRECTORY, or unpack the release"
          + " on a shared file system."),
  CHECKSUM(
      "does not match its checksums",
      "The release arrived with other files than it lists.",
      "Unpack the release archive again on this machine, and change none of its files."),
  OLD_GLIBC(
      "needs glibc|GLIBC_\\S+ not found|RDMABENCH_JAVA is",
      "The Java runtime cannot run there.",
      "Set RDMABENCH_JAVA to bin/java of a Java 25 that runs there."),
  NO_TOOL(
      "^(/bin/)?sh: .*not found|Cannot exec",
      "It lacks a program that the start needs.",
      "Install coreutils, grep, tar and gzip there."),
  SLURM(
      "^(srun|slurmstepd)\\S*: error",
      "Slurm could not run a step there.",
      "Check the job with squeue and the node with sinfo -R. To go on when a node fails, allocate"
          + " with --no-kill.");

  final String cause;
  final String remedy;
  private final Pattern pattern;

  FailureCause(String pattern, String cause, String remedy) {
    this.pattern = Pattern.compile(pattern);
    this.cause = cause;
    this.remedy = remedy;
  }

  static Optional<FailureCause> of(String output) {
    return Stream.of(values()).filter(known -> known.lineIn(output).isPresent()).findFirst();
  }

  Optional<String> lineIn(String output) {
    return output.lines().filter(pattern.asPredicate()).findFirst();
  }
}

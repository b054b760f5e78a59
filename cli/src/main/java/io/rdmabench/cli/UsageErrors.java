package io.rdmabench.cli;

import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.report.view.PlainText;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Says what is wrong with the arguments, and what was probably meant. */
final class UsageErrors {
  private UsageErrors() {}

  static int explain(ParameterException error) {
    CommandLine command = error.getCommandLine();
    PrintWriter err = command.getErr();
    if (command.getParent() == null && !(error instanceof UnmatchedArgumentException)) {
      command.usage(err);
      return ExitCode.BAD_INPUT;
    }
    err.println("error: " + PlainText.escape(message(error)));
    err.printf("See %s --help.%n", command.getCommandSpec().qualifiedName());
    return ExitCode.BAD_INPUT;
  }

  private static String message(ParameterException error) {
    CommandLine command = error.getCommandLine();
    if (!(error instanceof UnmatchedArgumentException unmatched)) {
      return String.valueOf(error.getMessage());
    }
    String word = unmatched.getUnmatched().getFirst();
    if (unmatched.isUnknownOption()) {
      return word + " is not an option.";
    } else if (!command.getSubcommands().isEmpty()) {
      return "\"%s\" is not a command. Use one of: %s."
          .formatted(word, String.join(", ", command.getSubcommands().keySet()));
    }
    return "\"%s\" is one word too many.".formatted(word);
  }
}

package io.rdmabench.cli;

import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints the script that makes a shell call {@link Completions}. */
@Command(
    name = "completion",
    description = "Prints a script that completes commands, flags and the names of benchmarks.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  source <(rdmabench completion bash)",
      "  source <(rdmabench completion zsh)",
      "",
      "kubectl completes its plugin by itself, with kubectl_complete-rdmabench on the PATH."
    })
final class CompletionCommand extends Subcommand {
  private static final String BASH =
      """
      _rdmabench() {
        local IFS=$'\\n' answer
        answer=$(rdmabench __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
        mapfile -t COMPREPLY < <(sed -e '$d' -e 's/\\t.*//' <<<"$answer")
        [[ $answer == *:4 ]] || compopt -o default
      }
      complete -F _rdmabench rdmabench
      """;

  private static final String ZSH =
      """
      _rdmabench() {
        local -a answer
        answer=("${(@f)$(rdmabench __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
        compadd -- "${(@)${(@)answer[1,-2]}%%$'\\t'*}"
        [[ $answer[-1] == :4 ]] || _files
      }
      (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
      compdef _rdmabench rdmabench
      """;

  @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
  private Shell shell = Shell.BASH;

  enum Shell {
    BASH,
    ZSH
  }

  @Override
  public Integer call() {
    out().print(shell == Shell.BASH ? BASH : ZSH);
    return ExitCode.OK;
  }
}

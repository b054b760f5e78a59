package io.rdmabench.cli.input;

import java.util.Map;
import java.util.Stack;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Parses the optional value of --use_cuda and --use_rocm. Only a number counts as the value, so
 * that a test's name may follow the flag.
 */
final class GpuIndex implements CommandLine.IParameterPreprocessor {
  static final String NEAREST = "nearest";

  @Override
  public boolean preprocess(
      Stack<String> rest, CommandSpec command, ArgSpec flag, Map<String, Object> info) {
    if (!"=".equals(info.get("separator")) && !rest.isEmpty() && !isNumber(rest.peek())) {
      rest.push(NEAREST);
    }
    return false;
  }

  static boolean isNumber(String text) {
    return text.matches("[0-9]{1,9}");
  }
}

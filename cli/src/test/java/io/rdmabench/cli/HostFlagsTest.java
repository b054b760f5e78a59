package io.rdmabench.cli;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each of these is refused before any host is called. */
class HostFlagsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run --hosts n[1-5000]                    | the limit is 4,096
          run --hosts=a,-oProxyCommand=x             | is not a host
          run --hosts ,                            | names no host
          run --hostfile no-such-file              | There is no file no-such-file
          run --hosts a,b --peer c                 | --peer and --perftest are for two hosts
          run --hosts a,b --fanout 0               | --fanout: 0 is out of range
          run --hosts a,b --baseline none.json     | There is no file none.json
          run --hosts a,b -s 4K                    | Say what to measure
          run write-bw --loopback --when-busy Run  | need --hosts
          inspect --hosts a,b --record host.tar.gz | are for one host
          resources --hosts n[2-1]                 | counts down
          """)
  void badInputIsNamed(String command, String why) {
    Invocation.of(command.split(" ")).isRefused(why);
  }
}

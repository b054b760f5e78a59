package io.rdmabench.cli.input;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.model.input.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostListTest {
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu-[08-11]                  | gpu-08 gpu-09 gpu-10 gpu-11
          n[8-10],n[098-100]           | n8 n9 n10 n098 n099 n100
          r[1-2]n[1,03].ib             | r1n1.ib r1n03.ib r2n1.ib r2n03.ib
          a, b  c,                     | a b c
          n[1, 3 - 4]                  | n1 n3 n4
          b,a,B,n[1-2],n2              | b a n1 n2
          me@n[1-2],me@ad.org@n3       | me@n1 me@n2 me@ad.org@n3
          n1,root@n1                   | root@n1
          192.0.2.[1-2]                | 192.0.2.1 192.0.2.2
          2001:db8::7,me@[fe80::1%ib0] | 2001:db8::7 me@fe80::1%ib0
          n1:8,n[2-3]:4                | n1 n2 n3
          n1 slots = 8 max_slots=8     | n1
          n1 user=root,n2              | root@n1 n2
          n1 username=bob slots_max=8  | bob@n1
          n1:2 binding=user:0,1        | n1
          n1 16                        | n1
          n1 user=me # n2              | me@n1
          """)
  void listsAreReadAsPeopleWriteThem(String list, String hosts) {
    assertThat(names(new HostList().add("--hosts", list))).isEqualTo(hosts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          -oProxyCommand=id  | is not a host
          n1,-V              | is not a host
          -l@n1              | user name
          n1;id              | is not a host
          $(id)              | is not a host
          `id`@n1            | user name
          n1'                | is not a host
          ../n1              | is not a host
          gpu-{01..04}       | is not a host
          me@                | is not a host
          gpu-01,02          | "02" is a number
          n[1-4              | do not pair up
          n[[1-2]]           | do not pair up
          n[4-1]             | counts down
          n[a-c]             | where numbers belong
          n[]                | where numbers belong
          [compute]          | where numbers belong
          n1:2222            | names a port
          n1 port=2222       | names a port
          me@n1,you@n1       | has me already
          n[1-4097]          | stands for 4,097 hosts, and the limit is 4,096
          a[1-4096],b        | past the limit of 4,096
          r[1-999999999999]n[1-999999999999] | stands for 999,999,999,998,000,000,000,001 hosts
          """)
  void aMistakeIsNamed(String list, String why) {
    assertThatThrownBy(() -> new HostList().add("--hosts", list))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("--hosts: \"")
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
  void aFileIsReadHoweverItWasSaved(String encoding, boolean byteOrderMark) throws IOException {
    String text = "n1 slots=8 rack=a\r\n\r\n# spare: n9\r\n\tn[2-3]\u00a0rack=b\rn1\nn4";
    Path file =
        Files.write(
            folder.resolve("hosts"), ((byteOrderMark ? "\ufeff" : "") + text).getBytes(encoding));

    assertThat(new HostList().addFile(file.toString()).hosts())
        .map(ListedHost::name, ListedHost::labels)
        .containsExactly(
            tuple("n1", Map.of("rack", "a")),
            tuple("n2", Map.of("rack", "b")),
            tuple("n3", Map.of("rack", "b")),
            tuple("n4", Map.of()));
  }

  @Test
  void aLabelBelongsToTheNamesBeforeIt() {
    assertThat(new HostList().add("--hosts", "a,b leaf=1 slots_max=4,c leaf=2,d").hosts())
        .map(ListedHost::labels)
        .containsExactly(Map.of("leaf", "1"), Map.of("leaf", "1"), Map.of("leaf", "2"), Map.of());
  }

  @Test
  void anErrorInAFileHasItsLine() throws IOException {
    Path file = Files.writeString(folder.resolve("hosts"), "n1 rack=a\n\nn1 rack=b\n");

    assertThatThrownBy(() -> new HostList().addFile(file.toString()))
        .hasMessageContainingAll("hosts, line 3", "rack=b", "the value a");
  }

  @Test
  void theLargestListMayRepeatItselfButNotWithoutEnd() throws IOException {
    Path file = Files.writeString(folder.resolve("hosts"), "n[1-4096]\n".repeat(10_000));
    assertThat(new HostList().addFile(file.toString()).hosts()).hasSize(HostList.MAX_HOSTS);

    assertThatThrownBy(() -> new HostList().add("--hosts", "n[1-4096],".repeat(10_000)))
        .hasMessageContaining("repeats included");
    assertThatThrownBy(() -> new HostList().add("--hosts", "n".repeat(1_000_000)))
        .hasMessageContaining("longer than 253");
  }

  private static String names(HostList list) {
    return list.hosts().stream()
        .map(host -> (host.user() == null ? "" : host.user() + "@") + host.name())
        .collect(joining(" "));
  }
}

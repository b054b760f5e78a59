package io.rdmabench.cli.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.ResourceFile;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

class PerftestFlagsTest {
  @Mixin final PerftestFlags flags = new PerftestFlags();
  @Parameters String test = "";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -s 4K,1M -s 2 -q 1,8                 | messageSizes: [4K, 1M, '2'], queuePairs: [1, 8] | ''
          -a -D 1.5 -c UC                      | sweep: {from: 2, to: 8Mi}, duration: 1.5s, transport: UC | ''
          -n 8 -t 7 -l 6 -Q 5 -I 4 --outs 3    | iterations: 8, txDepth: 7, postList: 6, signalEvery: 5, inlineBytes: 4, outstandingReads: 3 | ''
          -beR --use-srq --no-verify           | bidirectional: true, completion: Event, connection: RdmaCm, sharedReceiveQueue: true, verify: false | ''
          --threads 2 --batch-size 3 --numa-node 0 --rate_limit 5k/s | threads: 2, batchSize: 3, numaNode: 0, rateLimit: 5k/s | ''
          --min-bandwidth 90% --max-latency 2us | expect: [{minBandwidth: 90%, maxP50Latency: 2us}] | ''
          -q 2 -t 1 -b -t 2                    | queuePairs: [2], txDepth: 2, bidirectional: true | ''
          --pattern AllToAll --group-size 8 --burn-in 60 --verify-every-message | pattern: {type: AllToAll, groupSize: 8}, burnIn: 60s, verifyEveryMessage: true | ''
          --max-errors 0 --max-loss 0% --max-tail-ratio 2.5 --min-message-rate 1M/s | expect: [{maxErrors: 0, maxLoss: 0%, maxTailRatio: 2.5, minMessageRate: 1M/s}] | ''
          --huge-pages                         | memory: {hugePages: true} | ''
          --use_cuda                           | memory: {type: Cuda} | ''
          --use_rocm 2 --peer-memory           | memory: {type: Rocm, gpu: {index: 2}, registration: PeerMemory} | ''
          --use_cuda_bus_id 1b:00.0 --use_cuda_dmabuf | memory: {type: Cuda, gpu: {pciAddress: "1b:00.0"}, registration: DmaBuf} | ''
          -d mlx5_0 -i 2 --subnet 192.0.2.0/24 | '' | match: {device: mlx5_0, port: 2, subnet: 192.0.2.0/24}
          -m 1024 -x 3 -S 4 --dscp 26 --pkey 5 | '' | mtu: 1024, gidIndex: 3, serviceLevel: 4, dscp: 26, partitionKey: 5
          """)
  void eachFlagSetsItsField(String arguments, String testFields, String railFields) {
    Map<String, Object> expected =
        new Yaml()
            .load(
                "{rails: [{%s}], tests: [{name: write-bw, operation: Write, measure: Bandwidth, %s}]}"
                    .formatted(railFields, testFields));

    assertThat(specOf(arguments)).isEqualTo(ResourceFile.spec(expected));
    assertThat(flags.isEmpty()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --use_cuda --use_rocm           | memory.type to both Cuda and Rocm
          --use_cuda_dmabuf --peer-memory | memory.registration to both DmaBuf and PeerMemory
          --use_cuda=first                | "first" is not a GPU's index
          """)
  void refusesFlagsThatCannotBeApplied(String arguments, String message) {
    assertThatThrownBy(() -> specOf(arguments)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          all-to-all              | {name: all-to-all, pattern: {type: AllToAll}, messageSizes: [1Mi], queuePairs: [4]}
          all-to-all -s 4K --threads 8 --group-size 4 | {name: all-to-all, pattern: {type: AllToAll, groupSize: 4}, messageSizes: [4K], threads: 8, queuePairs: [8]}
          all_reduce --use_cuda   | {name: all-reduce, pattern: {type: AllReduce}, memory: {type: Cuda}}
          burn-in                 | {name: burn-in, pattern: {type: AllToAll}, burnIn: 10m, verifyEveryMessage: true}
          burn-in -D 8h --no-verify --pattern ring | {name: burn-in, pattern: {type: Ring}, burnIn: 8h, verify: false}
          burn-in -D 5 --burn-in 1h | {name: burn-in, pattern: {type: AllToAll}, burnIn: 1h, duration: 5s, verifyEveryMessage: true}
          tcp_bw                  | {name: tcp-bw, transport: TCP, measure: Bandwidth}
          write-lat -c TCP        | {name: tcp-lat, transport: TCP, measure: Latency}
          write-bw,tcp-bw -D 1    | {name: write-bw, operation: Write, measure: Bandwidth, duration: 1s}, {name: tcp-bw, transport: TCP, measure: Bandwidth, duration: 1s}
          latency-under-load -s 8 -q 2 -D 1 --max-tail-ratio 5 --min-bandwidth 50% --use_rocm | {name: all-to-all, pattern: {type: AllToAll}, messageSizes: [1Mi], queuePairs: [2], duration: 1s, memory: {type: Rocm}, expect: [{minBandwidth: 50%}]}, {name: latency-under-load, beside: all-to-all, pattern: {type: Ring}, operation: WriteWithImmediate, measure: Latency, messageSizes: ['8'], duration: 1s, memory: {type: Rocm}, expect: [{maxTailRatio: 5}]}
          """)
  void aNameAndItsFlagsBecomeTests(String line, String tests) {
    Map<String, Object> expected = new Yaml().load("{rails: [{}], tests: [%s]}".formatted(tests));

    assertThat(specOfLine(line)).isEqualTo(ResourceFile.spec(expected));
  }

  private BenchmarkSpec specOf(String arguments) {
    return specOfLine("write-bw " + arguments);
  }

  private BenchmarkSpec specOfLine(String line) {
    new CommandLine(this).parseArgs(line.split(" "));
    return flags.spec(test, false);
  }
}

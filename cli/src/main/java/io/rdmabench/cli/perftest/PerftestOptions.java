package io.rdmabench.cli.perftest;

import static io.rdmabench.cli.perftest.PerftestOption.Kind.ACCEPTED;
import static io.rdmabench.cli.perftest.PerftestOption.Kind.REFUSED;
import static io.rdmabench.cli.perftest.PerftestOption.Kind.SAME;
import static io.rdmabench.cli.perftest.PerftestOption.Kind.TRANSLATED;

import io.rdmabench.cli.perftest.PerftestOption.Kind;
import io.rdmabench.cli.perftest.PerftestOption.Rule;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every option of perftest 4.5 to 26.04. The parser, its refusals and the tables of
 * docs/reference/perftest.md all come from here.
 */
final class PerftestOptions {
  static final List<PerftestOption> ALL =
      Stream.of(same(), translated(), accepted(), refused())
          .flatMap(List::stream)
          .flatMap(List::stream)
          .toList();

  private PerftestOptions() {}

  static @Nullable PerftestOption named(String name) {
    return ALL.stream().filter(option -> option.names().contains(name)).findFirst().orElse(null);
  }

  /** The text names the field of a file. */
  private static List<List<PerftestOption>> same() {
    return List.of(
        row(SAME, "-s,--size=", "`messageSizes`", Translation::size),
        row(SAME, "-a,--all", "`sweep`", Translation::allSizes),
        same("-q,--qp=", "`queuePairs`"),
        same("-D,--duration=", "`duration`"),
        row(SAME, "-n,--iters=", "`iterations`", Translation::iterations),
        row(SAME, "-c,--connection=", "`transport`; not XRC, DC or SRD", Translation::transport),
        same("-t,--tx-depth=", "`txDepth`"),
        same("-l,--post_list,--post-list=", "`postList`"),
        row(SAME, "-Q,--cq-mod=", "`signalEvery`", Translation::signalEvery),
        same("-I,--inline_size,--inline-size=", "`inlineBytes`"),
        row(SAME, "-o,--outs=", "`outstandingReads`", Translation::outstandingReads),
        same("-b,--bidirectional", "`bidirectional`"),
        same("--reversed", "`pattern.pairs`"),
        same("-e,--events", "`completion: Event`"),
        same("-R,--rdma_cm,--rdma-cm", "`connection: RdmaCm`"),
        same("--use-srq", "`sharedReceiveQueue`"),
        same("--use_hugepages", "`memory.hugePages`"),
        same(
            "--use_cuda= --use_cuda_bus_id= --use_cuda_dmabuf --use_rocm= --use_rocm_dmabuf",
            "`memory`; see [GPU memory](../tasks/gpu.md)"),
        same("-d,--ib-dev=", "`rails[].match.device`"),
        same("-i,--ib-port=", "`rails[].match.port`"),
        same("-m,--mtu=", "`rails[].mtu`"),
        row(SAME, "-x,--gid-index=", "`rails[].gidIndex`", Translation::unlessRdmaCm),
        row(SAME, "-S,--sl=", "`rails[].serviceLevel`", Translation::unlessRdmaCm),
        same("-h,--help -V,--version", "none"));
  }

  private static List<List<PerftestOption>> translated() {
    return List.of(
        row(TRANSLATED, "-p,--port=", "The port of `--peer HOST:PORT`.", Translation::port),
        row(
            TRANSLATED,
            "--tclass= -T,--tos=",
            "`--dscp`, a quarter of the value. The two bits for ECN are left to the card.",
            Translation::trafficClass),
        row(
            TRANSLATED,
            "--pkey_index=",
            "`--pkey`, with the key that this host's port has at that index.",
            Translation::partitionIndex),
        row(
            TRANSLATED,
            "--write_with_imm",
            "The tests `write-with-immediate-bw` and `write-with-immediate-lat`.",
            Translation::writeWithImmediate),
        row(
            TRANSLATED,
            "-A,--atomic_type=",
            "The tests that start with `fetch-add` or `compare-swap`.",
            Translation::atomicType),
        row(
            TRANSLATED,
            "-w,--limit_bw=",
            "`--min-bandwidth`, in MiB/s, or in Gb/s with `--report_gbits`.",
            Translation::minBandwidth),
        row(
            TRANSLATED,
            "-y,--limit_msgrate=",
            "`--min-message-rate`, in millions a second.",
            (to, flag) -> to.add("--min-message-rate", flag.text() + "M/s")),
        row(
            TRANSLATED,
            "--rate_limit,--rate-limit= --rate_units=",
            "`--rate-limit` with its unit. The CPU paces all queue pairs together.",
            Translation::rateLimit),
        row(
            TRANSLATED,
            "--run_infinitely",
            "`--burn-in 24h`, which Ctrl-C ends with a report.",
            Translation::endless),
        row(
            TRANSLATED,
            "--data_validation",
            "`--verify-every-message`.",
            (to, _) -> to.add("--verify-every-message", null)),
        row(
            TRANSLATED,
            "--numa_node=",
            "`--numa-node`.",
            (to, flag) -> to.add("--numa-node", flag.value())),
        row(
            TRANSLATED,
            "--out_json --out_json_file=",
            "`-o json --output-file FILE`, by default `perftest_out.json`. The fields are ours.",
            Translation::jsonFile));
  }

  private static List<List<PerftestOption>> accepted() {
    return List.of(
        accepted(
            "--report_gbits --report-both --report-per-port --cpu_util -W,--report-counters=",
            "The report always has Gb/s, each direction, each port, the CPU's load and the"
                + " counters."),
        accepted(
            "-N,--noPeak -C,--report-cycles -H,--report-histogram,--report-histogrm"
                + " -U,--report-unsorted --data_validation_debug",
            "They only change what perftest prints."),
        accepted("-F,--CPU-freq", "Time comes from the clock, and not from CPU cycles."),
        row(
            ACCEPTED,
            "-f,--margin= --perform_warm_up",
            "A warm-up always comes first, and then the whole duration is timed.",
            Translation::margin),
        accepted(
            "--use_old_post_send --no_lock --cqe_poll= --disable_dynamic_polling",
            "They tune perftest's own loop."),
        accepted(
            "-z,--comm_rdma_cm --ipv6-addr --dont_xchg_versions --wait_destroy= --force-link=",
            "They only change how perftest starts and ends."),
        accepted("--no_enhanced_reorder,--no_ddp", "Receives are always consumed in order."),
        only("-u,--qp-timeout=", "14", "The timeout is always 14, which is 67 ms."),
        only("--retry_count=", "7", "The count of retries is always 7."),
        only("-X,--vector=", "0", "Events always use vector 0."),
        only(
            "--recv_post_list= --burst_size=",
            "1",
            "Receives and paced messages are always posted in lists of 1."),
        only("--rate_limit_type=", "SW", "The CPU paces the messages, as with `SW`."),
        only("--cuda_mem_type=", "0", "A GPU's buffers are always device memory, which is type 0."),
        onlyIf(
            "-L,--hop_limit=",
            (_, flag) -> flag.number().orElse(0) >= 64,
            "The hop limit is always 255, which stands in for any from 64."),
        onlyIf(
            "-r,--rx-depth=",
            (to, flag) -> !to.postsReceives() || flag.text().equals("512"),
            "A receive queue holds up to 512 messages, and only sends and writes with immediate"
                + " data use it."),
        onlyIf(
            "--disable_pcie_relaxed",
            (to, _) -> to.test().equals("write-lat") && !to.has("--write_with_imm"),
            "Relaxed ordering is off in `write-lat` and on in all other tests, as in perftest by"
                + " default."),
        onlyIf(
            "--ipv6",
            (to, _) -> to.has("-x"),
            "Choose the GID with `-x`, or its IPv6 subnet with `--subnet`."),
        onlyIf(
            "--bind_source_ip=",
            (to, _) -> !to.has("-R"),
            "With `-R`, choose the address with `--subnet`. Without it, the traffic does not use"
                + " the address."));
  }

  private static List<List<PerftestOption>> refused() {
    return List.of(
        refused(
            "-O,--dualport",
            "To load several ports at once, list them as `rails` in a file, and give it with"
                + " `-f`."),
        refused("--output=", "For one figure, read it from `-o json`.", Translation::output),
        refused(
            "--latency_gap=",
            "To leave time between messages, give a rate such as `--rate-limit 1000/s`."),
        refused(
            "--pin_cores= --disable_numa",
            "Threads and buffers go on the card's NUMA node. Use `--numa-node`, or start rdmabench"
                + " under `taskset`."),
        refused(
            "--flow_label= --dlid=",
            "rdmabench chooses the paths, and tries others when one is slow. For more paths, raise"
                + " `-q`."),
        refused(
            "--send_with_imm --unsolicited_write",
            "The nearest tests are `send-bw` and `write-with-immediate-bw`."),
        refused(
            "--payload_file_path=",
            "The payload is a pattern of our own, so that it can be checked."),
        refused(
            "--mr_per_qp --odp --use-null-mr --mmap= --mmap-offset= --use_ib_dm_dmabuf=",
            "The buffers are one pinned region, of host memory or with `--use_hugepages`,"
                + " `--use_cuda` or `--use_rocm`."),
        refused(
            "--use_cuda_pcie_mapping --use_data_direct --gpu_touch=",
            "A GPU's memory is registered in the usual way, with `--use_cuda_dmabuf` or"
                + " `--peer-memory`, and no kernel touches it."),
        refused(
            "--use_musa= --use_musa_bus_id= --use_musa_dmabuf --use_musa_pcie_mapping --use_neuron="
                + " --use_neuron_dmabuf --use_hl= --use_mlu= --use_mlu_dmabuf --use_opencl="
                + " --opencl_platform_id=",
            "The accelerators here are those of `--use_cuda` and `--use_rocm`."),
        refused(
            "-g,--mcg -M,--MGID= --connectionless",
            "There is no multicast test. The nearest is `send-bw -c UD`."),
        refused(
            "--use_ooo --congest_type= --typical_pkt_size= --inline_recv= --tph_mem= --cpu_id="
                + " --ph= --log_dci_streams= --log_active_dci_streams=",
            "Queue pairs and memory keep the card's own settings for this."),
        refused(
            "--aes_xts --encrypt_on_tx --sig_before --aes_block_size= --kek_path="
                + " --credentials_path= --data_enc_keys_number= --data_enc_key_app_path="
                + " --sig_offload",
            "The card neither encrypts nor signs here. To check the payload, use"
                + " `--verify-every-message`."),
        refused(
            "-B,--source_mac= -E,--dest_mac= -j,--source_ip= -J,--dest_ip= -k,--source_port="
                + " -K,--dest_port= -Y,--ethertype= -Z,--server -P,--client -v,--mac_fwd"
                + " -G,--use_rss --local_mac= --remote_mac= --local_ip= --remote_ip= --local_port="
                + " --remote_port= --tcp --raw_ipv6 --promiscuous --sniffer --raw_mcast --flows="
                + " --flows_burst= --reply_every= --vlan_en --vlan_pcp=",
            "There is no test of raw Ethernet. The nearest is `tcp-bw`."));
  }

  private static List<PerftestOption> same(String options, String field) {
    return row(SAME, options, field, Translation::keep);
  }

  private static List<PerftestOption> accepted(String options, String why) {
    return onlyIf(options, (_, _) -> true, why);
  }

  private static List<PerftestOption> only(String options, String value, String why) {
    return onlyIf(options, (_, flag) -> flag.text().equals(value), why);
  }

  private static List<PerftestOption> onlyIf(
      String options, BiPredicate<Translation, GivenFlag> changesNothing, String why) {
    return row(
        ACCEPTED,
        options,
        why,
        (to, flag) -> {
          if (!changesNothing.test(to, flag)) {
            to.refuse(flag);
          }
        });
  }

  private static List<PerftestOption> refused(String options, String instead) {
    return refused(options, instead, Translation::refuse);
  }

  private static List<PerftestOption> refused(String options, String instead, Rule rule) {
    return row(REFUSED, options, instead, rule);
  }

  /** Options that share a text and a rule, with spaces between them. */
  private static List<PerftestOption> row(Kind kind, String options, String markdown, Rule rule) {
    return Stream.of(options.split(" "))
        .map(names -> PerftestOption.of(names, kind, markdown, rule))
        .toList();
  }
}

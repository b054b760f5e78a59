package io.rdmabench.cli.cvs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The spec that the files of CVS translate to, with notes on all that was left out. */
record CvsImport(BenchmarkSpec spec, ImportNotes notes) {
  /** The keys that only set up the containers and the launcher of CVS. */
  private static final Set<String> SETUP_KEYS =
      Set.of(
          "container",
          "container_config",
          "container_image",
          "container_name",
          "orchestrator",
          "mori_dir",
          "torchlib_dir",
          "log_dir",
          "master_addr",
          "master_port",
          "oob_port",
          "nic_type");

  static CvsImport of(CvsFile config, Optional<CvsFile> cluster, MemorySpec.Type memory) {
    List<CvsFile> files = Stream.concat(Stream.of(config), cluster.stream()).toList();
    files.forEach(MisspeltKeys::check);
    CvsFormat format = CvsFormat.of(config);
    var notes = new ImportNotes();
    config.placeholders().forEach(notes::changeme);
    cluster.ifPresent(
        file -> file.placeholders().forEach(path -> notes.changeme(path + " in " + file.name())));
    for (CvsFile file : files) {
      if (file.duplicateKeyLine() > 0) {
        notes.remark(
            "%s repeats a key in line %d. As in CVS, only the last counts."
                .formatted(file.name(), file.duplicateKeyLine()));
      }
    }
    ObjectNode spec = Json.MAPPER.createObjectNode();
    List<String> nodes = cluster.map(file -> ClusterFile.nodes(file, notes)).orElse(List.of());
    if (nodes.isEmpty()) {
      notes.remark(
          "No node is named, so it tests all that have the chart's RDMA resource. To choose them,"
              + " give --cluster-file with their names.");
    } else {
      spec.putObject("nodes").putPOJO("names", nodes);
    }
    List<ObjectNode> rails = CvsRails.of(config.root(), format, notes);
    if (!rails.isEmpty()) {
      spec.putArray("rails").addAll(rails);
    }
    List<CvsThreshold> thresholds = ExpectedResults.of(config.root(), notes);
    spec.putArray("tests").addAll(new CvsTestCases(format, memory, notes).of(thresholds));
    noteIgnoredKeys(config, format, notes);
    return new CvsImport(checked(config, spec), notes);
  }

  private static void noteIgnoredKeys(CvsFile config, CvsFormat format, ImportNotes notes) {
    if (format == CvsFormat.FLAT) {
      notes.notCarried(
          "the suite's shmem, concurrent_put and IBGDA tests", "the GPU starts their transfers.");
    }
    Set<String> carried =
        Set.of(format == CvsFormat.FLAT ? "mori_device_list" : "env", "expected_results");
    List<String> keys = config.keys().stream().filter(key -> !carried.contains(key)).toList();
    List<String> setup = keys.stream().filter(SETUP_KEYS::contains).toList();
    if (!setup.isEmpty()) {
      notes.notCarried(
          String.join(", ", setup), "the chart sets up the runners, and they find each other.");
    }
    for (String key : keys) {
      if (!SETUP_KEYS.contains(key)) {
        notes.notCarried(
            key,
            switch (key) {
              case "no_of_nodes" -> "CVS does not read it either; the cluster file has the nodes.";
              case "env", "mori_device_list" -> "it belongs to the other version of the format.";
              default -> "it is not known.";
            });
      }
    }
    if (config.root().toString().contains("-rdmav")) {
      notes.remark(
          "The container mounts the node's own verbs provider. If the cards need it, list it in the"
              + " chart's runner.hostVerbs.");
    }
  }

  private static BenchmarkSpec checked(CvsFile config, JsonNode tree) {
    try {
      BenchmarkSpec spec = ResourceFile.spec(tree);
      var _ = Planner.plan(spec, Policy.DEFAULT);
      return spec;
    } catch (InvalidInputException e) {
      throw e.mapPaths(
          path -> "%s asks for what a benchmark cannot do: %s".formatted(config.name(), path));
    }
  }
}

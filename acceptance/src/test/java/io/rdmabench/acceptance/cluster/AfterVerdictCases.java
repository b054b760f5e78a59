package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.store.RunRef.Role;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is left of a benchmark that has ended, for how long, and for whom. */
class AfterVerdictCases extends Cases {
  /** It ends at once. */
  private static final String NO_NODES = "nodes: {names: [nowhere]}\n";

  @Test
  void theEndsOfTheLogsOutliveThePods() {
    List<Machine> nodes = nodes(4);
    nodes.get(1).log =
        IntStream.rangeClosed(1, 5000).mapToObj("line %d\n"::formatted).collect(joining());
    nodes.get(2).log = "x".repeat(100_000) + "last words\n";
    nodes.get(3).log = null;
    Submission run = submit(ONE_TEST);
    assertThat(ArgoHealth.of(new RdmaBenchmark())).isEqualTo("Progressing");
    run.reaches(Phase.Passed);
    assertThat(ArgoHealth.of(run.resource())).isEqualTo("Healthy");

    List<RunnerLog> logs = run.stored().documents(Role.LOGS, RunnerLog.class).toList();
    assertThat(logs).extracting(RunnerLog::node).isEqualTo(names(nodes));
    assertThat(logs).extracting(RunnerLog::truncated).containsExactly(false, true, true, true);
    assertThat(logs.get(0).text()).isEqualTo(nodes.get(0).log);
    assertThat(logs.get(1).text()).startsWith("line 4801\n").endsWith("line 5000\n");
    assertThat(logs.get(2).text()).hasSize(16 * 1024).endsWith("last words\n");
    assertThat(logs.get(3).text()).contains("could not read this log");
    Eventually.holds(() -> assertThat(run.roles()).contains("logs").doesNotContain("runner"));
  }

  @Test
  void aTtlDeletesItOnceNothingNeedsItAsABaseline() {
    Submission held = submitSpec(NO_NODES);
    Recurring holder =
        schedule(
            "schedule: '@yearly', suspend: true", "baseline: {name: %s}".formatted(held.name()));
    holder.says("Suspended");
    held.reaches(Phase.Error);
    assertThat(ArgoHealth.of(held.resource())).isEqualTo("Degraded");
    held.patch("{\"spec\": {\"ttlAfterFinished\": \"0s\"}}");
    Submission lasting = submitSpec(NO_NODES + "ttlAfterFinished: 1h");
    Submission brief = submitSpec(NO_NODES + "ttlAfterFinished: 5s");

    Eventually.holds(() -> assertThat(brief.exists()).isFalse());
    assertThat(List.of(held, lasting)).allMatch(Submission::exists);
    holder.delete();
    Eventually.holds(() -> assertThat(held.exists()).isFalse());
  }

  @ParameterizedTest
  @CsvSource({
    "reader, watch, rdmabenchmarks, , true",
    "reader, list, rdmabenchmarkschedules, , true",
    "reader, list, configmaps, rdmabench, true",
    "reader, create, rdmabenchmarks, , false",
    "reader, patch, rdmabenchmarks, , false",
    "reader, list, configmaps, default, false",
    "reader, get, secrets, rdmabench, false",
    "submitter, create, rdmabenchmarks, , true",
    "submitter, patch, rdmabenchmarkschedules, , true",
    "submitter, list, configmaps, rdmabench, true",
    "submitter, patch, configmaps, rdmabench, false",
    "submitter, create, pods, rdmabench, false"
  })
  void theRolesAllowWhatTheyAreFor(
      String user, String verb, String resource, String namespace, boolean allowed) {
    var question =
        new SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser(user)
            .withNewResourceAttributes()
            .withGroup(namespace == null ? RdmaBenchmark.GROUP : "")
            .withResource(resource)
            .withNamespace(namespace)
            .withVerb(verb)
            .endResourceAttributes()
            .endSpec()
            .build();
    assertThat(
            cluster
                .admin()
                .authorization()
                .v1()
                .subjectAccessReview()
                .create(question)
                .getStatus()
                .getAllowed())
        .isEqualTo(allowed);
  }
}

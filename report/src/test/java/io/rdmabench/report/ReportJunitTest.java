package io.rdmabench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import java.io.ByteArrayInputStream;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Document;

class ReportJunitTest {
  @ParameterizedTest
  @EnumSource(Phase.class)
  void onlyARunThatPassedIsGreenThoughEachOfItsTestsDid(Phase phase) throws Exception {
    Document xml =
        parse(
            SampleReports.edited(
                SampleReports.healthy("{}", 2), json -> json.put("phase", phase.name())));

    String red = phase == Phase.Passed ? "0" : "1";
    assertThat(at(xml, "count(//testcase[failure or error])")).isEqualTo(red);
    assertThat(at(xml, "/testsuites/@failures + /testsuites/@errors")).isEqualTo(red);
    assertThat(at(xml, "//testsuite/@failures")).isEqualTo(phase == Phase.Failed ? "1" : "0");
    assertThat(at(xml, "//testsuite/@tests"))
        .isEqualTo("4")
        .isEqualTo(at(xml, "count(//testcase)"));
  }

  @Test
  void aRunThatMeasuredNothingStillHasARedCase() throws Exception {
    Report report =
        Reports.of(
            new Report.Benchmark(null, null, null, null, BenchmarkSpec.EMPTY, null),
            Verdict.unmeasured(List.of(), false),
            List.of(),
            List.of());

    assertThat(at(parse(report), "//testcase[@name='verdict']/error/@message"))
        .isEqualTo("Nothing was measured.");
  }

  @Test
  void eachPartAtFaultIsACaseOfItsOwn() throws Exception {
    Document xml = parse(SampleReports.failure(41, PatternSpec.Type.Ring));

    assertThat(at(xml, "//testcase[@name='SlowPort gpu-17/mlx5_3']/failure"))
        .contains("sends at 48%", "Check its cable");
    assertThat(at(xml, "//testcase[@name='write-bw']/failure/@message"))
        .contains("measurements, median 3");
    assertThat(at(xml, "//testsuite/@failures")).isEqualTo(at(xml, "count(//failure)"));
    assertThat(at(xml, "//testsuite/@time")).isEqualTo("95.0");
  }

  @Test
  void charactersThatXmlForbidsAreEscaped() throws Exception {
    Document xml = parse(SampleReports.awkward());

    assertThat(at(xml, "//testsuite/@name")).isEqualTo(SampleReports.AWKWARD_AS_TEXT);
    assertThat(at(xml, "//testcase[last()]/failure")).contains(SampleReports.AWKWARD_AS_TEXT);
  }

  private static Document parse(Report report) throws Exception {
    return DocumentBuilderFactory.newDefaultInstance()
        .newDocumentBuilder()
        .parse(new ByteArrayInputStream(Rendered.in(Format.JUNIT, report).getBytes(UTF_8)));
  }

  private static String at(Document xml, String path) throws Exception {
    return XPathFactory.newDefaultInstance().newXPath().evaluate(path, xml);
  }
}

package io.rdmabench.report.html;

import static io.rdmabench.crds.status.Finding.Hardware.ofFarEnd;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.SampleFabric;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The drawing of the fabric in a real Chromium. */
@Tag("programs")
@EnabledIfEnvironmentVariable(named = Browser.VARIABLE, matches = ".+")
class FabricInBrowserTest {
  @AutoClose private static Browser browser;

  @BeforeAll
  static void start() {
    browser = new Browser();
  }

  @Test
  void fourNodesAreEachDrawnAndOnlyTheirFaultyCablesAreBold() throws IOException {
    open(
        "fabric-small",
        SampleFabric.small()
            .atSwitch(Reason.SlowPath, "leaf1", "4", ofFarEnd("spine2", "1"))
            .atHost(Reason.LinkErrors, "gpu-3", "mlx5_0")
            .atHost(Reason.PcieLinkDowngraded, "gpu-2", "mlx5_0")
            .under(SampleReports.healthy("{}", 4)));

    assertThat(browser.texts(".box")).hasSize(8).contains("gpu-1/mlx5_0", "leaf2", "spine1");
    assertThat(browser.texts(".flag"))
        .containsExactly(
            "✕ leaf1[4] ↔ spine2[1] SlowPath",
            "! gpu-3/mlx5_0 ↔ leaf2[1] LinkErrors",
            "! gpu-2/mlx5_0 on leaf1[2] PcieLinkDowngraded");
    assertThat(browser.all(".faulty")).hasSize(2);
    assertThat(browser.texts(".blamed")).containsExactly("gpu-2/mlx5_0");
    assertThat(browser.all(".Failure > .faulty").getFirst().getCssValue("stroke-dasharray"))
        .isNotEqualTo(browser.all(".Warning > .faulty").getFirst().getCssValue("stroke-dasharray"));
  }

  @Test
  void fortySwitchesAreAllNamedAndTellMoreUnderThePointer() throws IOException {
    open(
        "fabric-medium",
        SampleFabric.medium()
            .unplug("leaf7", "20")
            .atSwitch(Reason.SlowPath, "leaf3", "24", ofFarEnd("spine8", "3"))
            .atSwitch(Reason.SharedBottleneck, "leaf7", "20", null)
            .atSwitch(Reason.SharedBottleneck, "spine9", null, null)
            .atHost(Reason.BadCable, "gpu-490", "mlx5_0")
            .atHost(Reason.SlowPort, "gpu-200", "mlx5_0")
            .alone());

    assertThat(browser.texts(".box")).hasSize(40).contains("leaf31", "spine1");
    assertThat(browser.texts(".blamed")).containsExactlyInAnyOrder("leaf7", "spine9");

    WebElement leaf = browser.all(".blamed").getFirst();
    browser.driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", leaf);
    new Actions(browser.driver).moveToElement(leaf).perform();
    assertThat(browser.texts("#tip").getFirst().lines())
        .containsExactly(
            "leaf7",
            "Uplinks: 8 at 4X NDR",
            "Host ports: 16 at 4X NDR",
            "Hosts: gpu-97/mlx5_0, gpu-98/mlx5_0 and 14 more",
            "Oversubscription: 2:1");
    assertThat(browser.all(".wire.lit")).hasSize(8);
  }

  @Test
  void aThousandNodesInThreeTiersFitOneScreen() throws IOException {
    open(
        "fabric-large",
        withFaults(SampleFabric.threeTiers())
            .atSwitch(Reason.SlowPath, "core3", "20", ofFarEnd("r1-spine4", "35"))
            .alone());

    assertThat(browser.texts("svg .tier")).containsExactly("256 leaves", "128 spines", "16 cores");
    assertThat(browser.all(".sheaf")).hasSize(16);
    assertThat(browser.texts(".flag")).hasSize(6).contains("✕ r1-spine4[35] ↔ core3[20] SlowPath");
    assertThat(browser.all("#fabric svg").getFirst().getSize().getHeight()).isLessThan(600);
  }

  @Test
  void ofSeveralSubnetsThoseWithAFaultAreOpenAndComeFirst() throws IOException {
    open("fabric-rails", withFaults(SampleFabric.railsApart()).alone());

    assertThat(browser.texts("#fabric > [open] > summary b"))
        .containsExactly("Subnet of r0-leaf1", "Subnet of r3-leaf1", "Subnet of r7-leaf1");
    browser.all("#fabric > details > summary").getLast().click();
    browser.waitForFrame();
    assertThat(browser.texts("#fabric > details:last-child .box")).hasSize(48);
  }

  @Test
  void aFloodOfFaultsStaysReadableAndALabelLeadsToItsFoldedFinding() throws IOException {
    SampleFabric fabric = SampleFabric.threeTiers();
    for (int each = 1; each <= 120; each++) {
      fabric
          .atSwitch(
              Reason.LinkErrors,
              "r%d-leaf%d".formatted(each % 8, 1 + each % 31),
              "" + (33 + each % 16),
              null)
          .atHost(Reason.PcieLinkDowngraded, "gpu-" + 8 * each, "mlx5_" + each % 7);
    }
    open("fabric-flood", fabric.alone());

    assertThat(browser.texts(".flag"))
        .hasSize(16)
        .anyMatch(flag -> flag.endsWith("PcieLinkDowngraded"));
    WebElement flag = browser.all(".flag").getLast();
    String label = flag.getDomProperty("textContent");
    browser.driver.executeScript("arguments[0].focus()", flag);
    assertThat(browser.texts("#tip").getFirst())
        .endsWith("Warning (LinkErrors): Something is wrong there.");
    new Actions(browser.driver).sendKeys(Keys.ENTER).perform();
    browser.waitForFrame();
    assertThat(label).startsWith("! " + browser.texts(".finding:target h4").getFirst() + "↔");
  }

  @Test
  void onEthernetTheCableToARouterIsFoundByItsAddress() throws IOException {
    open(
        "fabric-ethernet",
        SampleFabric.ethernet(2, 2, 2)
            .atSwitch(Reason.SlowPath, "leaf2", null, ofFarEnd("10.2.1.1", null))
            .alone());

    assertThat(browser.texts(".flag")).containsExactly("✕ leaf2 ↔ 10.2.1.1 SlowPath");
    assertThat(browser.texts(".box.end")).containsExactly("leaf2", "10.2.1.1");
  }

  @Test
  void ofThousandsOfRouterAddressesOnlyTheMarkedAreDrawn() throws IOException {
    open(
        "fabric-ethernet-large",
        SampleFabric.ethernet(256, 32, 16)
            .atSwitch(Reason.SlowPath, "leaf200", null, ofFarEnd("10.200.7.1", null))
            .alone());

    assertThat(browser.texts(".flag")).containsExactly("✕ leaf200 ↔ 10.200.7.1 SlowPath");
    assertThat(browser.all(".box")).hasSize(257);
  }

  @Test
  void leavesThatAreCabledToEachOtherAreJoinedByArcs() throws IOException {
    SampleFabric mesh = new SampleFabric().addPod("", 4, 12, 0, 0);
    for (int leaf = 1; leaf <= 4; leaf++) {
      mesh.cable("leaf" + leaf, "20", "leaf" + (leaf % 4 + 1), "21", SampleFabric.NDR);
    }
    open("fabric-mesh", mesh.atSwitch(Reason.SlowPath, "leaf3", "21", null).alone());

    assertThat(browser.all(".wire")).hasSize(4).allMatch(wire -> wire.getSize().getHeight() > 20);
    assertThat(browser.texts(".flag")).containsExactly("✕ leaf2[20] ↔ leaf3[21] SlowPath");
  }

  @Test
  void hostileNamesStayTextAndWithinTheDrawing() throws IOException {
    open("fabric-awkward", SampleFabric.named(SampleReports.AWKWARD + "W".repeat(5000)).alone());

    assertThat(browser.all("img")).isEmpty();
    assertThat(browser.all(".box")).allMatch(box -> box.getSize().getWidth() <= 440);
    assertThat(browser.texts(".flag, .box"))
        .hasSize(6)
        .allMatch(text -> text.contains("=</") && text.length() < 100 && !text.contains("\u202e"));
  }

  private static SampleFabric withFaults(SampleFabric fabric) {
    return fabric
        .atSwitch(Reason.SlowPath, "r3-leaf9", "40", ofFarEnd("r3-spine8", "9"))
        .atSwitch(Reason.SharedBottleneck, "r0-leaf20", null, null)
        .atHost(Reason.BadCable, "gpu-1000", "mlx5_7")
        .atHost(Reason.SlowPort, "gpu-17", "mlx5_3")
        .atHost(Reason.PcieLinkDowngraded, "gpu-17", "mlx5_3")
        .atHost(Reason.LinkErrors, "gpu-40", "mlx5_3");
  }

  /** Checks too that no label covers another, or is cut off. */
  private static void open(String name, Report report) throws IOException {
    browser.openInEachWay(name, report);
    Object hidden =
        browser.driver.executeScript(
            """
            const plates = [...document.querySelectorAll('.flag rect')];
            return plates.filter(plate => {
              const a = plate.getBoundingClientRect();
              const svg = plate.closest('svg').getBoundingClientRect();
              return a.left < svg.left || a.right > svg.right || a.top < svg.top || a.bottom > svg.bottom
                || plates.filter(other => other !== plate).map(other => other.getBoundingClientRect())
                  .some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
            }).map(plate => plate.parentNode.textContent);
            """);
    assertThat(hidden).isEqualTo(List.of());
  }
}

package io.rdmabench.report.html;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Rendered;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium. Pages and screenshots are kept in target/reports, for people to look at. */
final class Browser implements AutoCloseable {
  /** Holds the path of chromedriver. */
  static final String VARIABLE = "CHROMEDRIVER";

  private static final Path FOLDER = Path.of("target", "reports").toAbsolutePath();

  /**
   * It warns that it has no bindings for this very version of DevTools, which nothing here uses.
   */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  final ChromeDriver driver;

  Browser() {
    SELENIUM.setLevel(Level.SEVERE);
    var options =
        new ChromeOptions()
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--hide-scrollbars");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(
        "goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL", LogType.PERFORMANCE, "ALL"));
    String program =
        requireNonNull(System.getenv(VARIABLE), VARIABLE + " must hold the path of chromedriver.");
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(new File(program)).build(),
            options);
  }

  static Path save(String name, String html) throws IOException {
    return Files.writeString(Files.createDirectories(FOLDER).resolve(name + ".html"), html);
  }

  /** The scheme is light or dark. */
  void open(Path page, int width, String scheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    requests();
    driver.get(page.toUri().toString());
  }

  /** Leaves it open at a desktop's width. */
  void openInEachWay(String name, Report report) throws IOException {
    Path page = save(name, Rendered.html(report));
    Object dark = openAndCheck(page, 390, "dark", name);
    assertThat(openAndCheck(page, 1280, "light", name)).as("the background").isNotEqualTo(dark);
  }

  private Object openAndCheck(Path page, int width, String scheme, String name) throws IOException {
    open(page, width, scheme);
    if (System.getenv("RDMABENCH_SCREENSHOTS") != null) {
      screenshot(name + "-" + width + "-" + scheme);
    }

    assertThat(consoleErrors()).isEmpty();
    assertThat(requests()).containsExactly(page.toUri().toString());
    assertThat(texts(".chart:empty")).as("charts that were not drawn").isEmpty();
    assertThat(driver.executeScript("return document.documentElement.scrollWidth"))
        .isEqualTo((long) width);
    return driver.executeScript("return getComputedStyle(document.body).backgroundColor");
  }

  /** Lets the events of a click reach the page's scripts. */
  void waitForFrame() {
    driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** The text of each visible element that matches. */
  @SuppressWarnings("unchecked")
  List<String> texts(String selector) {
    return (List<String>)
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].filter(e =>"
                + " e.checkVisibility()).map(e => e.textContent)",
            selector);
  }

  /** The addresses that the page has asked for since it was opened, its own included. */
  List<String> requests() {
    return driver.manage().logs().get(LogType.PERFORMANCE).getAll().stream()
        .map(entry -> Json.read(entry.getMessage(), JsonNode.class).path("message"))
        .filter(event -> event.path("method").asText().equals("Network.requestWillBeSent"))
        .map(event -> event.at("/params/request/url").asText())
        .toList();
  }

  /** Errors of scripts, of drawing and of the security policy. */
  List<String> consoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  void screenshot(String name) throws IOException {
    Object clip =
        driver.executeScript(
            "const page = document.documentElement; return {x: 0, y: 0, width: page.clientWidth,"
                + " height: page.scrollHeight, scale: 1}");
    Map<String, Object> shot =
        driver.executeCdpCommand(
            "Page.captureScreenshot",
            Map.of("captureBeyondViewport", true, "optimizeForSpeed", true, "clip", clip));
    Files.write(
        FOLDER.resolve(name + ".png"), Base64.getDecoder().decode((String) shot.get("data")));
  }

  @Override
  public void close() {
    driver.quit();
  }
}

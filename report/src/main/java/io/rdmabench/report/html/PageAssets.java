package io.rdmabench.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;

/** The styles and scripts that go into every page, so that it needs no other file. */
record PageAssets(String style, String library, String libraryLicence, String script) {
  private static final String D3 = "/META-INF/resources/webjars/d3/7.9.0/";

  /** The scripts become one module, in this order. */
  private static final List<String> SCRIPTS =
      List.of(
          "frame.js",
          "curve.js",
          "lanes.js",
          "spread.js",
          "heatmap.js",
          "ports.js",
          "tiers.js",
          "faults.js",
          "fabric.js",
          "page.js");

  static PageAssets load() throws IOException {
    var script = new StringBuilder();
    for (String name : SCRIPTS) {
      // In one module they share a scope, and need not import each other.
      script.append(text(name).replaceAll("(?m)^import [^;]*;\n", ""));
    }
    return new PageAssets(
        text("page.css") + text("verdict.css") + text("charts.css") + text("fabric.css"),
        text(D3 + "dist/d3.min.js"),
        text(D3 + "LICENSE"),
        script.toString());
  }

  static String text(String name) throws IOException {
    try (InputStream stream = PageAssets.class.getResourceAsStream(name)) {
      if (stream == null) {
        throw new FileNotFoundException(name + " is missing from this build of rdmabench.");
      }
      return new String(stream.readAllBytes(), UTF_8);
    }
  }

  /** The Content-Security-Policy: no requests, and no script or style but these. */
  String securityPolicy() throws NoSuchAlgorithmException {
    return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s %s"
        .formatted(hash(style), hash(library), hash(script));
  }

  private static String hash(String source) throws NoSuchAlgorithmException {
    return "'sha256-"
        + Base64.getEncoder()
            .encodeToString(MessageDigest.getInstance("SHA-256").digest(source.getBytes(UTF_8)))
        + "'";
  }
}

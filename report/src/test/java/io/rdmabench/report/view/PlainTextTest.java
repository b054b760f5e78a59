package io.rdmabench.report.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlainTextTest {
  @Test
  void lettersOfAnyScriptAndEmojiStay() {
    String text = "gpü-节点 😀 $1 \\x1b";

    assertThat(PlainText.escape(text)).isEqualTo(text);
  }

  @Test
  void whatATerminalOrAnXmlParserWouldTripOverIsEscaped() {
    int[] points = {0, 0x9b, 0x2028, 0x2029, 0x202e, 0xdc00, 0xd800, 0xfffe, 0xffff, 0xe0001};

    assertThat(PlainText.escape(new String(points, 0, points.length)))
        .isEqualTo(
            "\\x00\\x9b\\u{2028}\\u{2029}\\u{202e}\\u{dc00}\\u{d800}\\u{fffe}\\u{ffff}\\u{e0001}");
  }
}

package io.rdmabench.crds.spec;

/** The forms of text that Kubernetes asks for. The patterns mean the same to Java and to Go. */
public enum StringFormat {
  NAME(
      253,
      "^" + Parts.DOMAIN + "$",
      "a name that Kubernetes takes. Write it like fabric-1, in lower-case letters, digits and"
          + " inner hyphens."),
  LABEL_KEY(
      317,
      "^(" + Parts.DOMAIN + "/)?" + Parts.WORD + "$",
      "the name of a label. Write it like example.com/pool, with 63 characters at most after the"
          + " slash."),
  LABEL_VALUE(
      63,
      "^(" + Parts.WORD + ")?$",
      "the value of a label. Use up to 63 letters, digits, and inner hyphens, dots and"
          + " underscores."),
  LIFETIME(
      32,
      "^([0-9]{1,7}(\\.[0-9]{1,3})?[hms]){1,3}$",
      "a time in hours, minutes and seconds. Write it like 72h or 1h30m.");

  private static final class Parts {
    static final String DOMAIN = "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
    static final String WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
  }

  private final int maxLength;
  private final String pattern;
  private final String meaning;

  StringFormat(int maxLength, String pattern, String meaning) {
    this.maxLength = maxLength;
    this.pattern = pattern;
    this.meaning = meaning;
  }

  public int maxLength() {
    return maxLength;
  }

  public String pattern() {
    return pattern;
  }

  public boolean matches(String text) {
    return text.length() <= maxLength && text.matches(pattern);
  }

  /** What to say of a text that does not fit, at this field or flag. */
  public String mistake(String place, String text) {
    return "%s: \"%s\" is not %s".formatted(place, text, meaning);
  }
}

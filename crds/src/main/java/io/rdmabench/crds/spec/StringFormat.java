package io.rdmabench.crds.spec;

/** The formats of names and labels. Each pattern means the same to Java and to the API server. */
public enum StringFormat {
  NAME(
      253,
      "^" + StringFormat.DOMAIN + "$",
      "a name that Kubernetes takes. Write it like fabric-1, in lower-case letters, digits and"
          + " inner hyphens."),
  SHORT_NAME(
      StringFormat.MAX_SHORT_NAME_LENGTH,
      StringFormat.SHORT_NAME_PATTERN,
      "a usable name. Use up to 40 lower-case letters, digits and inner hyphens."),
  LABEL_KEY(
      317,
      "^(" + StringFormat.DOMAIN + "/)?" + StringFormat.WORD + "$",
      "the name of a label. Write it like example.com/pool, with 63 characters at most after the"
          + " slash."),
  LABEL_VALUE(
      63,
      "^(" + StringFormat.WORD + ")?$",
      "the value of a label. Use up to 63 letters, digits, and inner hyphens, dots and"
          + " underscores."),
  TTL(
      32,
      "^([0-9]{1,7}(\\.[0-9]{1,3})?[hms]){1,3}$",
      "a time in hours, minutes and seconds. Write it like 72h or 1h30m.");

  /** The name of a test, a rail or a profile. */
  static final String SHORT_NAME_PATTERN = "^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$";

  static final int MAX_SHORT_NAME_LENGTH = 40;

  private static final String DOMAIN =
      "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
  private static final String WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

  private final int maxLength;
  private final String pattern;
  private final String description;

  StringFormat(int maxLength, String pattern, String description) {
    this.maxLength = maxLength;
    this.pattern = pattern;
    this.description = description;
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

  /** The error message for a text that does not match. */
  public String mismatch(String text) {
    return "\"%s\" is not %s".formatted(text, description);
  }
}

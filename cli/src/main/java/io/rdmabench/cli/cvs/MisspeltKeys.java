package io.rdmabench.cli.cvs;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.input.FieldError;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Refuses a key that is nearly one that is carried over. It would otherwise be one note among many,
 * and its devices or its pass mark would be lost.
 */
final class MisspeltKeys {
  private final CvsFile file;
  private final List<FieldError> mistakes = new ArrayList<>();

  private MisspeltKeys(CvsFile file) {
    this.file = file;
  }

  static void refuse(CvsFile file) {
    var search = new MisspeltKeys(file);
    JsonNode tests = file.root().path("expected_results");
    search.amongKeys(file.root(), "mori_device_list", "env", "expected_results", "node_dict");
    search.amongKeys(file.root().path("env"), CvsRails.DEVICES);
    search.amongKeys(tests, "io_read", "io_write", "read", "write");
    tests.forEachEntry(
        (test, cases) -> {
          if (ExpectedResults.isCarried(test)) {
            cases.forEachEntry(search::inCase);
          }
        });
    if (!search.mistakes.isEmpty()) {
      throw new InvalidInputException(search.mistakes.stream().distinct().toList());
    }
  }

  /** The names within a case's key are read in any case of letters. */
  private void inCase(String key, JsonNode sizes) {
    for (String part : key.split(",", -1)) {
      check(
          key,
          part.split(":", -1)[0].strip().toUpperCase(Locale.ROOT),
          List.of(ExpectedResults.BATCH, ExpectedResults.QUEUE_PAIRS));
    }
    sizes.forEach(limits -> amongKeys(limits, "max_bw", "avg_lat"));
  }

  private void amongKeys(JsonNode object, String... known) {
    object.fieldNames().forEachRemaining(key -> check(key, key, List.of(known)));
  }

  private void check(String key, String word, List<String> known) {
    if (!known.contains(word)) {
      Spelling.guess(word, known)
          .ifPresent(
              guess ->
                  mistakes.add(
                      new FieldError(
                          "%s, line %d".formatted(file.name(), file.linesOfKeys().get(key)),
                          "\"%s\" is not known. %s".formatted(word, guess))));
    }
  }
}

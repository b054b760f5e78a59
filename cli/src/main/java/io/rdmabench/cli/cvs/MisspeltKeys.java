package io.rdmabench.cli.cvs;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.input.FieldError;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Refuses a key that looks like a misspelling of one that is imported. Otherwise its devices or its
 * threshold would be lost, with only one note among many to say so.
 */
final class MisspeltKeys {
  private final CvsFile file;
  private final Set<FieldError> errors = new LinkedHashSet<>();

  private MisspeltKeys(CvsFile file) {
    this.file = file;
  }

  static void check(CvsFile file) {
    var search = new MisspeltKeys(file);
    JsonNode tests = file.root().path("expected_results");
    search.checkKeys(file.root(), "mori_device_list", "env", "expected_results", "node_dict");
    search.checkKeys(file.root().path("env"), CvsRails.DEVICES);
    search.checkKeys(tests, "io_read", "io_write", "read", "write");
    tests.forEachEntry(
        (test, cases) -> {
          if (ExpectedResults.isImported(test)) {
            cases.forEachEntry(search::checkCase);
          }
        });
    if (!search.errors.isEmpty()) {
      throw new InvalidInputException(List.copyOf(search.errors));
    }
  }

  /** The names within a case's key are not case-sensitive. */
  private void checkCase(String key, JsonNode sizes) {
    for (String part : key.split(",", -1)) {
      checkWord(
          key,
          part.split(":", -1)[0].strip().toUpperCase(Locale.ROOT),
          List.of(ExpectedResults.BATCH, ExpectedResults.QUEUE_PAIRS));
    }
    sizes.forEach(thresholds -> checkKeys(thresholds, "max_bw", "avg_lat"));
  }

  private void checkKeys(JsonNode object, String... known) {
    object.fieldNames().forEachRemaining(key -> checkWord(key, key, List.of(known)));
  }

  private void checkWord(String key, String word, List<String> known) {
    Optional<String> guess = known.contains(word) ? Optional.empty() : Spelling.guess(word, known);
    if (guess.isPresent()) {
      String place = "%s, line %d".formatted(file.name(), file.keyLines().get(key));
      errors.add(new FieldError(place, "\"%s\" is not known. %s".formatted(word, guess.get())));
    }
  }
}

package deciban;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The operations of the Deciban service. Make one and share it between threads. */
public final class Client {
  private static final String ZIP = "application/zip";
  private static final Pattern GIVEN_UP = Pattern.compile("\\nCUT SHORT[,;]+cut-short[,;]+\"?([a-z-]+): ([^\\n]*?)\"?\\z");

  private final Connection connection;

  /** With a time-out of 150 seconds and 5 retries. The key may be null. */
  public Client(String url, String apiKey) {
    this(url, apiKey, Duration.ofSeconds(150), 5, HttpClient.newHttpClient());
  }

  /** The time-out is the longest silence to wait through. The HttpClient carries any TLS and proxy settings. */
  public Client(String url, String apiKey, Duration timeout, int retries, HttpClient http) {
    connection = new Connection(url, apiKey, timeout, retries, http);
  }

  public Result evaluate(Submission submission) throws DecibanException, InterruptedException {
    return connection.fetch(submission.to("evaluate"), reply -> new Result(reply.bytes()));
  }

  public Validation validate(Submission submission) throws DecibanException, InterruptedException {
    return connection.fetch(submission.to("validate"), reply -> new Validation(json(reply)));
  }

  /**
   * Hands over a line for each row, once and in order, as they arrive. The case must be JSON. A row is anything that
   * Jackson writes as {"id", "findings"}.
   */
  public void batch(Submission submission, Iterable<?> rows, Consumer<BatchLine> receiver)
      throws DecibanException, InterruptedException {
    AtomicInteger given = new AtomicInteger(); // a retry passes over these
    RuntimeException fromReceiver = connection.fetch(submission.batch(rows).to("batch"), reply -> {
      int expected = rowCount(reply);
      int count = 0;
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      for (byte[] chunk = reply.chunk(); chunk != null; chunk = reply.chunk()) {
        int start = 0;
        for (int end = 0; end < chunk.length; end++) {
          if (chunk[end] != '\n') {
            continue;
          }
          text.write(chunk, start, end - start);
          JsonNode found = Json.parse(text.toByteArray());
          if (found.has("status")) { // the service gave up part-way
            throw reply.refused(found);
          }
          if (++count > given.get()) {
            given.set(count);
            BatchLine line = new BatchLine(found);
            try {
              receiver.accept(line);
            } catch (RuntimeException own) {
              return own; // thrown here, it would be taken for a fault in the reply
            }
          }
          text.reset();
          start = end + 1;
        }
        text.write(chunk, start, chunk.length - start);
      }
      checkCount(count, expected, reply);
      return null;
    });
    if (fromReceiver != null) {
      throw fromReceiver;
    }
  }

  /** A batch as CSV, in and out. */
  public byte[] sheet(Submission submission, byte[] rows) throws DecibanException, InterruptedException {
    return connection.fetch(submission.part("name=\"rows\"", rows).to("batch"), reply -> {
      int expected = rowCount(reply);
      ByteArrayOutputStream received = new ByteArrayOutputStream();
      try {
        reply.copyTo(received);
      } finally {
        checkLastRow(received.toString(UTF_8), reply); // its reason goes before that of a dropped connection
      }
      byte[] content = received.toByteArray();
      int lines = 0;
      boolean quoted = false;
      for (byte character : content) {
        quoted ^= character == '"';
        lines += character == '\n' && !quoted ? 1 : 0;
      }
      checkCount(lines - 1, expected, reply);
      return content;
    });
  }

  /**
   * A ZIP file of a spreadsheet's answers, and each row's standalone case and result. The filing is "results", or
   * "html" or "pdf" for each row's report too.
   */
  public byte[] fileBatch(Submission submission, byte[] rows, String filing) throws DecibanException, InterruptedException {
    return archive(submission.part("name=\"rows\"", rows), filing);
  }

  /** The same, for rows as {@link #batch} takes them. */
  public byte[] fileBatch(Submission submission, Iterable<?> rows, String filing) throws DecibanException, InterruptedException {
    return archive(submission.batch(rows), filing);
  }

  public Conversion convert(Submission submission, String to) throws DecibanException, InterruptedException {
    return connection.fetch(submission.option("to", to).to("convert"), reply -> {
      if (reply.mediaType().equals("text/html")) {
        throw reply.unexpected(null);
      }
      return new Conversion(reply.bytes(), reply.header("Deciban-Warnings"));
    });
  }

  /** html, pdf or svg. Add the option ("audience", "court") for a report with priors and posteriors. */
  public byte[] report(Submission submission, String format) throws DecibanException, InterruptedException {
    return connection.fetch(submission.option("format", format).to("report"), reply -> {
      byte[] content = reply.bytes();
      boolean isOurs = !format.equals("html") || new String(content, UTF_8).contains("name=\"generator\" content=\"deciban");
      if (!reply.mediaType().contains(format) || !isOurs) {
        throw reply.unexpected(null);
      }
      return content;
    });
  }

  public Verdict verify(Submission submission, byte[] result) throws DecibanException, InterruptedException {
    return connection.fetch(submission.part("name=\"result\"", result).to("verify"), reply -> new Verdict(json(reply)));
  }

  public JsonNode performance(Submission trials) throws DecibanException, InterruptedException {
    return connection.fetch(trials.to("performance"), Client::json);
  }

  public JsonNode health() throws DecibanException, InterruptedException {
    return get("/healthz");
  }

  /** The list of the standard's examples, idioms, scales or schemas. */
  public JsonNode library(String folder) throws DecibanException, InterruptedException {
    return get("/v1/" + Submission.escaped(folder));
  }

  /** One of them. */
  public JsonNode library(String folder, String name) throws DecibanException, InterruptedException {
    return get("/v1/" + Submission.escaped(folder) + "/" + Submission.escaped(name));
  }

  private JsonNode get(String target) throws DecibanException, InterruptedException {
    return connection.fetch(new Connection.Call(target, null, null), Client::json);
  }

  private byte[] archive(Submission withRows, String filing) throws DecibanException, InterruptedException {
    return connection.fetch(withRows.option("filing", filing).to("batch"), reply -> {
      if (!reply.mediaType().equals(ZIP)) {
        throw reply.unexpected(null);
      }
      return reply.bytes();
    });
  }

  private static int rowCount(Reply reply) throws DecibanException {
    if (reply.mediaType().equals(ZIP)) {
      throw reply.failure("bad-option", "The option \"filing\" gives a ZIP file. Call fileBatch for that.", null);
    }
    return Integer.parseInt(reply.header("Deciban-Rows"));
  }

  private static JsonNode json(Reply reply) throws DecibanException, InterruptedException {
    return Json.parse(reply.bytes());
  }

  /** A service that gives up part-way says why in a last row, which has no line ending. */
  private static void checkLastRow(String sheet, Reply reply) throws DecibanException {
    Matcher reason = GIVEN_UP.matcher(sheet);
    if (reason.find()) {
      throw reply.failure(reason.group(1), reason.group(2), null);
    }
  }

  private static void checkCount(int count, int expected, Reply reply) throws DecibanException {
    if (count != expected) {
      throw reply.failure("cut-short", "The batch ended after " + Math.max(count, 0) + " of " + expected + " rows.", null);
    }
  }
}

// Runs the commands of tests/clients/harness.py through the Java client.
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import deciban.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.*;

public final class Driver {
  static final ObjectMapper JSON = new ObjectMapper();
  static final HttpClient HTTP = HttpClient.newHttpClient();

  static Object[] of(Object... items) {
    return items;
  }

  static Double figure(OptionalDouble value) {
    return value.isPresent() ? value.getAsDouble() : null;
  }

  static Object answers(List<Answer> questions) {
    return questions.stream().map(a -> of(a.id, "" + a.log10Lr, figure(a.lr), figure(a.prior), figure(a.posterior),
        figure(a.alternativePrior), figure(a.alternativePosterior), a.integrated.map(i -> figure(i.lr)).orElse(null))).toArray();
  }

  static Object told(List<Diagnostic> diagnostics) {
    return diagnostics.stream().map(d -> of(d.severity, d.code, d.pointer, d.message, d.file.orElse(null),
        d.line.isPresent() ? d.line.getAsInt() : null)).toArray();
  }

  static void say(String event, Object value) {
    System.out.writeBytes((JSON.valueToTree(Collections.singletonMap(event, value)) + "\n").getBytes(UTF_8));
    System.out.flush();
  }

  static Object perform(JsonNode command) throws Exception {
    Duration timeout = Duration.ofMillis((long) (1000 * command.get("timeout").asDouble()));
    Client client = new Client(command.get("url").asText(), command.get("key").textValue(), timeout, command.get("retries").asInt(), HTTP);
    String operation = command.get("operation").asText(), word = command.get("word").asText();
    byte[] body = command.get("body").binaryValue(), second = command.get("second").binaryValue();
    Submission submission = Submission.of(body);
    if (operation.equals("infinite")) {
      Object findings = List.of(Map.of("node", "source", "log10_lr", Double.NEGATIVE_INFINITY));
      submission = Submission.json(((ObjectNode) JSON.readTree(body)).putPOJO("findings", findings));
    }
    for (var options = command.get("options").fields(); options.hasNext(); ) {
      var option = options.next();
      for (JsonNode value : option.getValue()) submission = submission.option(option.getKey(), value.asText());
    }
    for (var files = command.get("files").fields(); files.hasNext(); ) {
      var file = files.next();
      submission = submission.file(file.getKey(), file.getValue().binaryValue());
    }
    switch (operation) {
      case "validate":
        Validation validation = client.validate(submission);
        return of(validation.valid, told(validation.diagnostics));
      case "batch":
        client.batch(submission, command.get("rows"), l -> say("line", of(l.id, l.refused, answers(l.questions), told(l.diagnostics))));
        return null;
      case "sheet":
        return client.sheet(submission, second);
      case "file":
        return second.length > 0 ? client.fileBatch(submission, second, word) : client.fileBatch(submission, command.get("rows"), word);
      case "convert":
        Conversion conversion = client.convert(submission, word);
        return of(conversion.content, conversion.warnings);
      case "report":
        return client.report(submission, word);
      case "verify":
        Verdict verdict = client.verify(submission, second);
        return of(verdict.follows, verdict.hashMatches);
      case "performance":
        return client.performance(submission);
      case "health":
        return client.health();
      case "library":
        return of(client.library("examples"), client.library("examples", word));
      default:
        Result r = client.evaluate(submission);
        return of(of(r.caseId.orElse(null), r.sha256, r.softwareVersion), answers(r.questions), told(r.diagnostics), r.document, r.content);
    }
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = commands.readLine()) != null; ) {
      try {
        say("done", perform(JSON.readTree(line)));
      } catch (DecibanException e) {
        say("error", of(e.code, e.getMessage(), e.status == 0 ? null : e.status, e.requestId, told(e.diagnostics)));
      } catch (IllegalArgumentException e) {
        say("error", of("argument", e.getMessage(), null, null, of()));
      }
    }
  }
}

// Runs the commands of tests/clients/harness.py through the .NET client.
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using Deciban;

while (Console.ReadLine() is string line)
{
    try
    {
        Say(new { done = await Perform(JsonNode.Parse(line)) });
    }
    catch (DecibanException e)
    {
        Say(new { error = Of(e.Code, e.Message, e.Status, e.RequestId, Told(e.Diagnostics)) });
    }
    catch (ArgumentException e)
    {
        Say(new { error = Of("argument", e.Message, null, null, Of()) });
    }
}

static object[] Of(params object[] items) => items;

static void Say(object happening) => Console.WriteLine(JsonSerializer.Serialize(happening));

static byte[] Bytes(JsonNode text) => Convert.FromBase64String((string)text);

static object Answers(IEnumerable<Answer> questions) => questions.Select(a =>
    Of(a.Id, a.Log10Lr.ToString(CultureInfo.InvariantCulture), a.Lr, a.Prior, a.Posterior, a.AlternativePrior, a.AlternativePosterior, a.Integrated?.Lr));

static object Told(IEnumerable<Diagnostic> diagnostics) => diagnostics.Select(d => Of(d.Severity, d.Code, d.Pointer, d.Message, d.File, d.Line));

static async Task<object> Perform(JsonNode command)
{
    using var client = new DecibanClient((string)command["url"], (string)command["key"])
    {
        Timeout = TimeSpan.FromSeconds((double)command["timeout"]),
        Retries = (int)command["retries"],
    };
    var (operation, word, body, second) = ((string)command["operation"], (string)command["word"], Bytes(command["body"]), Bytes(command["second"]));
    var submission = Submission.Of(body);
    if (operation == "infinite")
    {
        var document = JsonSerializer.Deserialize<Dictionary<string, object>>(body);
        document["findings"] = new[] { new { node = "source", log10_lr = double.NegativeInfinity } };
        submission = Submission.FromJson(document);
    }
    foreach (var (name, values) in command["options"].AsObject())
        foreach (var value in values.AsArray()) submission = submission.WithOption(name, (string)value);
    foreach (var (name, data) in command["files"].AsObject()) submission = submission.WithFile(name, Bytes(data));
    switch (operation)
    {
        case "validate":
            var validation = await client.ValidateAsync(submission);
            return Of(validation.Valid, Told(validation.Diagnostics));
        case "batch":
            await client.BatchAsync(submission, command["rows"].AsArray(), l => Say(new { line = Of(l.Id, l.Refused, Answers(l.Questions), Told(l.Diagnostics)) }));
            return null;
        case "sheet":
            return await client.SheetAsync(submission, second);
        case "file" when second.Length > 0:
            return await client.FileBatchAsync(submission, second, word);
        case "file":
            return await client.FileBatchAsync(submission, command["rows"].AsArray(), word);
        case "convert":
            var conversion = await client.ConvertAsync(submission, word);
            return Of(conversion.Content, conversion.Warnings);
        case "report":
            return await client.ReportAsync(submission, word);
        case "verify":
            var verdict = await client.VerifyAsync(submission, second);
            return Of(verdict.Follows, verdict.HashMatches);
        case "performance":
            return await client.PerformanceAsync(submission);
        case "health":
            return await client.HealthAsync();
        case "library":
            return Of(await client.LibraryAsync("examples"), await client.LibraryAsync("examples", word));
        default:
            var r = await client.EvaluateAsync(submission);
            return Of(Of(r.CaseId, r.Sha256, r.SoftwareVersion), Answers(r.Questions), Told(r.Diagnostics), r.Document, r.Content);
    }
}

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

namespace Deciban
{
    /// <summary>The operations of the Deciban service. Make one and share it between threads.</summary>
    public sealed class DecibanClient : DecibanConnection
    {
        private const string Zip = "application/zip";

        /// <inheritdoc/>
        public DecibanClient(string url, string apiKey = null, HttpMessageHandler handler = null) : base(url, apiKey, handler) { }

        public Task<Result> EvaluateAsync(Submission submission, CancellationToken cancel = default) =>
            WholeAsync(submission.To("evaluate"), (reply, content) => Json.Read(reply, content, found => new Result(found, content)), cancel);

        public Task<Validation> ValidateAsync(Submission submission, CancellationToken cancel = default) =>
            JsonAsync(submission.To("validate"), found => new Validation(found), cancel);

        /// <summary>
        /// Hands over a line for each row, once and in order, as they arrive. The case must be JSON. A row is anything
        /// that System.Text.Json writes as {"id", "findings"}.
        /// </summary>
        public Task BatchAsync(Submission submission, IEnumerable<object> rows, Action<BatchLine> receiver, CancellationToken cancel = default) =>
            BatchAsync(submission, rows, line => { receiver(line); return Task.CompletedTask; }, cancel);

        /// <summary>The same, waiting for the receiver to finish with each line.</summary>
        public Task BatchAsync(Submission submission, IEnumerable<object> rows, Func<BatchLine, Task> receiver, CancellationToken cancel = default)
        {
            var (target, body, mediaType) = submission.Batch(rows).To("batch");
            var given = 0; // a retry passes over these
            return FetchAsync(target, body, mediaType, async reply =>
            {
                var (expected, count, text, buffer) = (Rows(reply), 0, new MemoryStream(), new byte[65536]);
                for (int size; (size = await reply.ReadAsync(buffer).ConfigureAwait(false)) > 0;)
                {
                    var start = 0;
                    for (int end; (end = Array.IndexOf(buffer, (byte)'\n', start, size - start)) >= 0; start = end + 1)
                    {
                        text.Write(buffer, start, end - start);
                        var line = Json.Read(reply, text.ToArray(), found => // it has a status if the service gave up part-way
                            found.TryGetProperty("status", out _) ? throw Refusal(reply, text.ToArray()) : new BatchLine(found));
                        if (++count > given)
                        {
                            given = count;
                            await receiver(line).ConfigureAwait(false);
                        }
                        text.SetLength(0);
                    }
                    text.Write(buffer, start, size - start);
                }
                CheckCount(count, expected, reply);
                return count;
            }, cancel);
        }

        /// <summary>A batch as CSV, in and out.</summary>
        public Task<byte[]> SheetAsync(Submission submission, byte[] rows, CancellationToken cancel = default)
        {
            var call = submission.WithPart("name=\"rows\"", rows).To("batch");
            return FetchAsync(call.Target, call.Body, call.MediaType, async reply =>
            {
                var received = new MemoryStream();
                try
                {
                    await reply.CopyToAsync(received).ConfigureAwait(false);
                }
                finally
                {
                    CheckLastRow(received.ToArray(), reply); // its reason goes before that of a dropped connection
                }
                var content = received.ToArray();
                var lines = 0;
                var quoted = false;
                foreach (var character in content)
                {
                    quoted ^= character == '"';
                    if (character == '\n' && !quoted) lines++;
                }
                CheckCount(lines - 1, Rows(reply), reply);
                return content;
            }, cancel);
        }

        /// <summary>
        /// A ZIP file of a spreadsheet's answers, and each row's standalone case and result. With html or pdf, its report too.
        /// </summary>
        public Task<byte[]> FileBatchAsync(Submission submission, byte[] rows, string filing = "results", CancellationToken cancel = default) =>
            ArchiveAsync(submission.WithPart("name=\"rows\"", rows), filing, cancel);

        /// <summary>The same, for rows as BatchAsync takes them.</summary>
        public Task<byte[]> FileBatchAsync(Submission submission, IEnumerable<object> rows, string filing = "results", CancellationToken cancel = default) =>
            ArchiveAsync(submission.Batch(rows), filing, cancel);

        public Task<Conversion> ConvertAsync(Submission submission, string to = "case", CancellationToken cancel = default) =>
            WholeAsync(submission.WithOption("to", to).To("convert"), (reply, content) =>
            {
                if (reply.MediaType == "text/html") throw reply.Unexpected();
                return new Conversion(content, Reply.Header(reply.Response, "Deciban-Warnings") ?? "");
            }, cancel);

        /// <summary>html, pdf or svg. Add the option ("audience", "court") for a report with priors and posteriors.</summary>
        public Task<byte[]> ReportAsync(Submission submission, string format = "html", CancellationToken cancel = default) =>
            WholeAsync(submission.WithOption("format", format).To("report"), (reply, content) =>
            {
                var isOurs = format != "html" || Encoding.UTF8.GetString(content).Contains("name=\"generator\" content=\"deciban");
                return reply.MediaType.Contains(format) && isOurs ? content : throw reply.Unexpected();
            }, cancel);

        public Task<Verdict> VerifyAsync(Submission submission, byte[] result, CancellationToken cancel = default) =>
            JsonAsync(submission.WithPart("name=\"result\"", result).To("verify"), found => new Verdict(found), cancel);

        public Task<JsonElement> PerformanceAsync(Submission trials, CancellationToken cancel = default) =>
            JsonAsync(trials.To("performance"), found => found, cancel);

        public Task<JsonElement> HealthAsync(CancellationToken cancel = default) => JsonAsync(("/healthz", null, null), found => found, cancel);

        /// <summary>One of the standard's examples, idioms, scales or schemas; without a name, the list of them.</summary>
        public Task<JsonElement> LibraryAsync(string folder, string name = null, CancellationToken cancel = default)
        {
            var target = $"/v1/{Uri.EscapeDataString(folder)}{(name == null ? "" : "/" + Uri.EscapeDataString(name))}";
            return JsonAsync((target, null, null), found => found, cancel);
        }

        internal override DecibanException Refusal(Reply reply, byte[] problem) => Json.Read(reply, problem, document =>
        {
            var diagnostics = Json.Diagnostics(document);
            var first = diagnostics.First(found => found.Severity == "error");
            return new DecibanException(first.Code, first.Message, reply.Response) { Diagnostics = diagnostics };
        });

        private Task<T> WholeAsync<T>((string Target, byte[] Body, string MediaType) call, Func<Reply, byte[], T> read, CancellationToken cancel) =>
            FetchAsync(call.Target, call.Body, call.MediaType, async reply => read(reply, await reply.BytesAsync().ConfigureAwait(false)), cancel);

        private Task<T> JsonAsync<T>((string, byte[], string) call, Func<JsonElement, T> typed, CancellationToken cancel) =>
            WholeAsync(call, (reply, content) => Json.Read(reply, content, typed), cancel);

        private Task<byte[]> ArchiveAsync(Submission withRows, string filing, CancellationToken cancel) =>
            WholeAsync(withRows.WithOption("filing", filing).To("batch"),
                (reply, content) => reply.MediaType == Zip ? content : throw reply.Unexpected(), cancel);

        private static int Rows(Reply reply)
        {
            if (reply.MediaType == Zip)
                throw new DecibanException("bad-option", "The option \"filing\" gives a ZIP file. Call FileBatchAsync for that.", reply.Response);
            return int.TryParse(Reply.Header(reply.Response, "Deciban-Rows"), out var rows) ? rows : throw reply.Unexpected();
        }

        /// <summary>A service that gives up part-way says why in a last row, which has no line ending.</summary>
        private static void CheckLastRow(byte[] sheet, Reply reply)
        {
            var reason = Regex.Match(Encoding.UTF8.GetString(sheet), @"\nCUT SHORT[,;]+cut-short[,;]+""?([a-z-]+): ([^\n]*?)""?\z");
            if (reason.Success) throw new DecibanException(reason.Groups[1].Value, reason.Groups[2].Value, reply.Response);
        }

        private static void CheckCount(int count, int expected, Reply reply)
        {
            if (count != expected)
                throw new DecibanException("cut-short", $"The batch ended after {Math.Max(count, 0)} of {expected} rows.", reply.Response);
        }
    }
}

// Runs the commands of tests/clients/harness.py through the TypeScript client.
import { type Answer, Client, DecibanError, type Diagnostic } from "deciban-client";

declare const process: any;
declare const Buffer: any;

const answers = (questions: Answer[]) =>
  questions.map((a) => [a.id, String(a.log10Lr), a.lr, a.prior, a.posterior, a.alternativePrior, a.alternativePosterior, a.integrated?.lr ?? null]);
const told = (diagnostics: Diagnostic[]) => diagnostics.map((d) => [d.severity, d.code, d.pointer, d.message, d.file, d.line]);
const text = (content: Uint8Array) => Buffer.from(content).toString("base64");
const bytes = (encoded: any) => Buffer.from(encoded, "base64");
const say = (event: object) => console.log(JSON.stringify(event));

async function perform(command: any): Promise<unknown> {
  const client = new Client(command.url, { apiKey: command.key, timeoutMs: command.timeout * 1000, retries: command.retries });
  const files = Object.fromEntries(Object.entries(command.files).map(([name, data]) => [name, bytes(data)]));
  const [second, options] = [bytes(command.second), { ...command.options, files }];
  let source = bytes(command.body);
  switch (command.operation) {
    case "infinite":
      source = { ...JSON.parse(source), findings: [{ node: "source", log10_lr: -Infinity }] }; // falls through
    case "evaluate": {
      const r = await client.evaluate(source, options);
      return [[r.caseId, r.sha256, r.softwareVersion], answers(r.questions), told(r.diagnostics), r.document, text(r.content)];
    }
    case "validate":
      return client.validate(source, options).then((found) => [found.valid, told(found.diagnostics)]);
    case "batch":
      for await (const line of client.batch(source, command.rows, options)) {
        say({ line: [String(line.id), line.refused, answers(line.questions), told(line.diagnostics)] });
      }
      return null;
    case "sheet":
      return text(await client.sheet(source, second, options));
    case "file":
      return text(await client.fileBatch(source, second.length ? second : command.rows, command.word, options));
    case "convert":
      return client.convert(source, command.word, options).then((found) => [text(found.content), found.warnings]);
    case "report":
      return text(await client.report(source, command.word, options));
    case "verify":
      return client.verify(source, second, { files }).then((found) => [found.follows, found.hashMatches]);
    case "performance":
      return client.performance(source);
    case "health":
      return client.health();
    case "library":
      return [await client.library("examples"), await client.library("examples", command.word)];
  }
}

for await (const line of process.getBuiltinModule("readline").createInterface({ input: process.stdin })) {
  try {
    say({ done: await perform(JSON.parse(line)) });
  } catch (e: any) {
    const isOurs = e instanceof DecibanError;
    say({ error: isOurs ? [e.code, e.message, e.status, e.requestId, told(e.diagnostics)] : ["argument", e.message, null, null, []] });
  }
}

/** The operations of the service. */

import { type Call, Connection, type Reply, type Settings } from "./connection.js";
import type { BatchLine, Conversion, Json, Result, Validation, Verdict } from "./results.js";
import { DecibanError, field, lineOf, parse, resultOf } from "./results.js";

/** A file's content, or a document. */
export type Source = Uint8Array | string | Json;

export interface Row {
  id: string | number;
  findings?: Json[];
  /** In a batch of families: the sample that has each role, and this family's population or table of frequencies. */
  roles?: { alleged?: string; child?: string; mother?: string; father?: string };
  population?: string;
  frequencies?: string;
}

export type Audience = "laboratory" | "court" | "review";

const ZIP = "application/zip";

/** The service's query options, and the files that a case or a model names. */
export interface Options {
  analyses?: string[];
  proposition?: string[];
  alternative?: string[];
  finding?: string[];
  background?: string[];
  without?: string[];
  parameter?: string[];
  files?: Record<string, Uint8Array>;
}

export class Client {
  private readonly connection: Connection;

  constructor(url: string, settings: Settings = {}) {
    this.connection = new Connection(url, settings);
  }

  evaluate(source: Source, options: Options = {}): Promise<Result> {
    return this.connection.fetch(call("evaluate", source, options), async (reply) => resultOf(await reply.bytes()));
  }

  validate(source: Source, options: Options = {}): Promise<Validation> {
    return this.json(call("validate", source, options), (found) => ({
      valid: field(found, "valid"),
      diagnostics: found.diagnostics,
    }));
  }

  /** A line for each row, once and in order, as they arrive. The case must be JSON. */
  batch(source: Source, rows: Iterable<Row>, options: Options = {}): AsyncGenerator<BatchLine> {
    return this.connection.stream(call("batch", withRows(source, rows), options), async function* (reply) {
      const [expected, decoder] = [rowsOf(reply), new TextDecoder()];
      let [count, rest] = [0, ""];
      for await (const chunk of reply.chunks()) {
        const lines = decoder.decode(chunk, { stream: true }).split("\n");
        lines[0] = rest + lines[0];
        rest = lines.pop()!;
        count += lines.length;
        for (const line of lines) {
          const found = JSON.parse(line);
          if ("status" in found) throw reply.refused(found); // the service gave up part-way
          yield lineOf(found);
        }
      }
      checkCount(count, expected, reply);
    });
  }

  /** A batch as CSV, in and out. */
  sheet(source: Source, rows: Uint8Array, options: Options & { decimal?: "point" | "comma" } = {}): Promise<Uint8Array> {
    return this.connection.fetch(call("batch", source, options, { rows }), async (reply) => {
      const expected = rowsOf(reply);
      const chunks = [];
      try {
        for await (const chunk of reply.chunks()) chunks.push(chunk);
      } finally {
        await checkLastRow(new Blob(chunks), reply); // its reason goes before that of a dropped connection
      }
      const content = new Uint8Array(await new Blob(chunks).arrayBuffer());
      let [lines, quoted] = [0, false];
      for (const byte of content) {
        if (byte === 0x22) quoted = !quoted;
        if (byte === 0x0a && !quoted) lines++;
      }
      checkCount(lines - 1, expected, reply);
      return content;
    });
  }

  /**
   * A ZIP file of the answers, and each row's standalone case and result. With html or pdf, its report too.
   * The rows are a spreadsheet's bytes, or rows as for `batch`.
   */
  fileBatch(
    source: Source,
    rows: Uint8Array | Iterable<Row>,
    filing: "results" | "html" | "pdf" = "results",
    options: Options & { audience?: Audience; decimal?: "point" | "comma" } = {},
  ): Promise<Uint8Array> {
    const request =
      rows instanceof Uint8Array
        ? call("batch", source, { ...options, filing }, { rows })
        : call("batch", withRows(source, rows), { ...options, filing });
    return this.connection.fetch(request, async (reply) => {
      if (reply.mediaType !== ZIP) throw reply.unexpected();
      return reply.bytes();
    });
  }

  convert(source: Source, to = "case", options: Options = {}): Promise<Conversion> {
    return this.connection.fetch(call("convert", source, { ...options, to }), async (reply) => {
      if (reply.mediaType === "text/html") throw reply.unexpected();
      const warnings = reply.response.headers.get("Deciban-Warnings")?.match(/[^,\s]+/g) ?? [];
      return { content: await reply.bytes(), warnings };
    });
  }

  report(
    source: Source,
    format: "html" | "pdf" | "svg" = "html",
    options: Options & { audience?: Audience } = {},
  ): Promise<Uint8Array> {
    return this.connection.fetch(call("report", source, { ...options, format }), async (reply) => {
      const content = await reply.bytes();
      const isOurs = format !== "html" || new TextDecoder().decode(content).includes('name="generator" content="deciban');
      if (!reply.mediaType.includes(format) || !isOurs) throw reply.unexpected();
      return content;
    });
  }

  verify(source: Source, result: Source, options: Pick<Options, "files"> = {}): Promise<Verdict> {
    return this.json(call("verify", source, options, { result }), (document) => ({
      follows: field(document, "follows"),
      hashMatches: field(document, "hash_matches"),
      document,
    }));
  }

  performance(trials: Source): Promise<Json> {
    return this.json(call("performance", trials, {}), (found) => found);
  }

  health(): Promise<Json> {
    return this.json({ target: "/healthz" }, (found) => found);
  }

  /** One of the standard's files; without a name, the list of them. */
  library(folder: "examples" | "idioms" | "scales" | "schemas", name?: string): Promise<Json> {
    return this.json({ target: `/v1/${folder}${name ? `/${encodeURIComponent(name)}` : ""}` }, (found) => found);
  }

  private json<T>(call: Call, typed: (document: Json) => T): Promise<T> {
    return this.connection.fetch(call, async (reply) => typed(parse(await reply.bytes())));
  }
}

function call(operation: string, source: Source | Blob, options: Json, more: Record<string, Source> = {}): Call {
  const { files = {}, ...rest } = options;
  const pairs = Object.entries(rest).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
  const target = `/v1/${operation}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
  const main = source instanceof Blob ? source : bytesOf(source);
  const parts = [
    ...Object.entries(more).map(([name, data]) => [`name="${name}"`, bytesOf(data)] as const),
    ...Object.entries<Source>(files).map(([name, data]) => [`name="file"; ${fileName(name)}`, bytesOf(data)] as const),
  ];
  if (!parts.length) return { target, body: new Blob([main], { type: "application/octet-stream" }) };
  // Not FormData, which names every part "blob" and changes line endings and quotes.
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const pieces = [['name="case"', main] as const, ...parts].flatMap(([disposition, data]) => [
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n`,
    data,
    "\r\n",
  ]);
  const type = `multipart/form-data; boundary=${boundary}`;
  return { target, body: new Blob([...pieces, `--${boundary}--\r\n`], { type }) };
}

function fileName(name: string): string {
  return `filename*=UTF-8''${encodeURIComponent(name).replace(/['()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)}`;
}

function bytesOf(source: Source): Uint8Array<ArrayBuffer> {
  if (source instanceof Uint8Array) return new Uint8Array(source);
  // JSON.stringify would write an infinite log10_lr as null. The standard writes it as text.
  const spelt = (_: string, value: unknown) => (typeof value === "number" && !isFinite(value) ? String(value) : value);
  return new TextEncoder().encode(typeof source === "string" ? source : JSON.stringify(source, spelt));
}

/** The case is spliced in unparsed, so that the service sees it as it was written. */
function withRows(source: Source, rows: Iterable<Row>): Blob {
  const bytes = bytesOf(source);
  const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return new Blob(['{"case":', bytes.subarray(marked ? 3 : 0), ',"rows":', bytesOf([...rows]), "}"]);
}

function rowsOf(reply: Reply): number {
  if (reply.mediaType === ZIP) {
    throw new DecibanError("bad-option", 'The option "filing" gives a ZIP file. Call fileBatch for that.', reply.response);
  }
  const rows = reply.response.headers.get("Deciban-Rows") ?? "";
  if (!/^\d+$/.test(rows)) throw reply.unexpected();
  return Number(rows);
}

/** A service that gives up part-way says why in a last row, which has no line ending. */
async function checkLastRow(sheet: Blob, reply: Reply): Promise<void> {
  const reason = /\nCUT SHORT[,;]+cut-short[,;]+"?([a-z-]+): ([^\n]*?)"?$/.exec(await sheet.text());
  if (reason) throw new DecibanError(reason[1], reason[2], reply.response);
}

function checkCount(count: number, expected: number, reply: Reply): void {
  if (count !== expected) {
    throw new DecibanError("cut-short", `The batch ended after ${Math.max(count, 0)} of ${expected} rows.`, reply.response);
  }
}

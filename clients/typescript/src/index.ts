export { Client } from "./client.js";
export type { Audience, Options, Row, Source } from "./client.js";
export type { Settings } from "./connection.js";
export { DecibanError } from "./results.js";
export type { Answer, BatchLine, Conversion, Diagnostic, Json, Result, Validation, Verdict } from "./results.js";

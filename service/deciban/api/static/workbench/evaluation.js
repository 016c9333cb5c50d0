// What the service says of a case: {result, diagnostics}, with no result if it is refused.

import { post, Refusal } from "./api.js";
import { descendants } from "./case.js";
import { own, write } from "./json.js";

// The network's bars may need a prior that the case does not give, and that must not hide the likelihood ratio.
const ATTEMPTS = ["marginals,weights", "weights", ""];
const IN_LABORATORY_DATA = /^\/findings\/\d+\/(inputs|hypotheses)\b/; // asking for less mends no fault there
const UNREADABLE = ["bad-encoding", "bad-json", "bad-number", "duplicate-key", "too-deep"];

export const errorsIn = (diagnostics) => diagnostics.filter(({ severity }) => severity === "error");

const ownDiagnostic = (severity, message) => ({ severity, code: "", pointer: "", message });

/** Whether a laboratory's data bear on a node with no prior. Text that is no case has no such node. */
function weighsWithoutPrior(text) {
  try {
    const { nodes, findings } = JSON.parse(text);
    const open = nodes.filter(({ table, expression }) => !table && !expression).map(({ id }) => id);
    return findings.some(({ method, node }) => method && open.includes(node));
  } catch {
    return false;
  }
}

/** The outcome to show. Bars are not asked for in vain where each request would fit a mixture again. */
export async function outcomeOf(model, signal) {
  if (!weighsWithoutPrior(model.text)) return evaluate(model, ATTEMPTS, signal);
  return { ...(await evaluate(model, ATTEMPTS.slice(1), signal)), withheld: "They need a prior." };
}

/** `withheld` says why an analysis is missing. `isTransient` marks a failure that is not the case's. */
export async function evaluate(model, attempts, signal) {
  let withheld;
  for (const analyses of attempts) {
    try {
      const reply = await post(analyses ? `v1/evaluate?analyses=${analyses}` : "v1/evaluate", model, signal);
      const result = await reply.json();
      const diagnostics = result.diagnostics.filter(({ code }) => code !== "no-question"); // for our own `weights`
      return { result, diagnostics, withheld };
    } catch (error) {
      signal?.throwIfAborted();
      const { status = 0, diagnostics = [ownDiagnostic("error", "The reply was cut short.")] } = error;
      withheld ??= error.message;
      const isOfData = errorsIn(diagnostics).some(({ pointer }) => IN_LABORATORY_DATA.test(pointer));
      const mayAskForLess = [422, 500].includes(status) && !isOfData && analyses !== attempts.at(-1);
      if (!mayAskForLess) return { diagnostics, isTransient: ![400, 413, 422].includes(status) };
    }
  }
}

/** Add to an outcome what only validation looks for, such as a zero that decides the answer. */
export async function review(model, outcome) {
  const isNew = ({ message }) => !outcome.diagnostics.some((diagnostic) => diagnostic.message === message);
  try {
    const { diagnostics } = await (await post("v1/validate", model)).json();
    outcome.diagnostics.push(...diagnostics.filter(isNew));
  } catch (error) {
    outcome.diagnostics.push(ownDiagnostic("note", `Some checks were not run. ${error.message}`));
  }
  outcome.isReviewed = true;
}

/** The marginals that a result lacks, of the nodes that no open decision or missing prior lies above. */
export async function missingMarginals(revision, result) {
  const { model } = revision;
  const open = model.nodes.filter((node) => !node.table && !node.expression).map(({ id }) => id);
  const below = descendants(model, open);
  const nodes = model.nodes
    .filter(({ id, type }) => type !== "utility" && !below.has(id) && !own(result.marginals, id))
    .map(({ id }) => id);
  if (!nodes.length) return undefined;
  const bytes = write({ ...revision.doc, analyses: { marginals: { nodes } } });
  return (await evaluate({ bytes, files: revision.files }, [""])).result?.marginals;
}

/** Whether the browser's lenient parser would read the bytes as the service's strict one did. */
export const isReadable = ({ diagnostics, isTransient }) =>
  !isTransient && !diagnostics.some(({ code }) => UNREADABLE.includes(code) || code === "too-many-bytes");

/** {whole, savedFindings}: the case as the service writes it out, or nothing if it cannot. */
export async function expand(revision, doc) {
  try {
    const whole = await (await post("v1/convert?to=flat", revision)).json();
    const findings = whole.findings ?? []; // those that remain of the file's, and then the case's own
    return { whole, savedFindings: findings.slice(0, findings.length - (doc.findings?.length ?? 0)) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

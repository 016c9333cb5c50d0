// The open case and its history.
//
// A revision is one version of the case. It has:
//
//   bytes, text  the case, as it is sent and downloaded
//   files        a Map from each attached file's name to its bytes. They go with every request. Another tool's model
//                is one of them, untouched, and the case names it as its `network`.
//   name         the stem of a download's name
//   withdrawn    the findings that were taken out and can be entered again
//   doc          the text, parsed. It is missing until the service has read the bytes, and if they cannot be drawn.
//   expanded     the case as the service writes it out, with its file, its instances and its library figures
//   model        the nodes, parameters, questions and findings to show. Views read this; edits change `doc`.
//   outcome      the service's reply. It is kept here so that a late reply cannot appear beside another version.
//   answered     {text, outcome}, if a form has had a case answered already. It serves if the text is this revision's.

import { errorsIn, expand, isReadable, missingMarginals, outcomeOf, review } from "./evaluation.js";
import { parse, write } from "./json.js";
import { isDrawable, modelOf, needsExpanding } from "./model.js";
import { enqueue } from "./queue.js";

const MOST_UNDO = 200;
const PAUSE = 300; // ms without a change, after which the case is reviewed
const DRAG_GRACE = 150; // ms for which a drag keeps the last case and its answer on show, so that figures do not blink

const fresh = () => ({
  past: [],
  future: [],
  view: "network",
  question: null,
  selected: null,
  zoom: null,
  notice: null,
  opening: null, // {name, stop}, while a file is on its way in
  drafts: new Map(), // by field: text that is not yet in the case
  answers: new Map(), // by parameter: the reader's figures in the questionnaire
  priors: new Map(), // by question: a prior that is being tried
});
export const state = { revision: null, opened: null, saved: null, ...fresh() };

let listener;
let lastGesture = null;

export function subscribe(draw) {
  listener = draw;
}

export function endGesture() {
  lastGesture = null;
}

export function isUnsaved() {
  const { revision, saved } = state;
  return (
    Boolean(revision) &&
    (revision.text !== saved.text || revision.bytes.length !== saved.bytes.length || revision.files !== saved.files)
  );
}

export const markSaved = () => show({ saved: state.revision });
export const hasOwnFigures = () => state.answers.size > 0 || state.priors.size > 0;
const encoded = (text) => ({ text, bytes: new TextEncoder().encode(text) });

/** Change what is shown, and not the case. */
export function show(changes) {
  Object.assign(state, changes);
  listener();
}

/** Run one of the user's commands. What it throws becomes a notice, unless the user stopped it. */
export async function attempt(command) {
  try {
    await command();
  } catch (error) {
    if (error.name !== "AbortError") show({ notice: error.message });
  }
}

/** Say that something is being opened until `work(signal)` is done. The user, or a later opening, can stop it. */
export async function whileOpening(name, work) {
  state.opening?.stop();
  const controller = new AbortController();
  const opening = { name, stop: () => controller.abort() };
  show({ opening });
  try {
    await work(controller.signal);
  } finally {
    if (state.opening === opening) show({ opening: null });
  }
}

/** Give the case as `doc`, or as its own `bytes` and `text`. Resolves when the answer is in. */
export function open({ doc, bytes, text, name, files = new Map(), answered }) {
  state.opening?.stop();
  const revision = { ...(doc ? encoded(write(doc)) : { bytes, text }), name, files, withdrawn: [], answered };
  Object.assign(state, fresh(), { opened: revision, saved: revision });
  return present(revision);
}

/**
 * `change(doc, withdrawn)` alters a copy of the case, and `files` takes the place of its files. Edits with the same
 * `gesture` are one step to undo. A `cosmetic` edit changes no answer. Resolves when the answer is in.
 */
export function edit(change, { gesture, cosmetic, files = state.revision.files, answered } = {}) {
  const { text, name, expanded, outcome } = state.revision;
  const doc = parse(text);
  const withdrawn = state.revision.withdrawn.map((entry) => ({ ...entry, finding: parse(write(entry.finding)) }));
  change(doc, withdrawn);
  const revision = { ...encoded(write(doc)), doc, files, name, expanded, withdrawn, answered };
  revision.model = modelOf(revision);
  if (cosmetic && outcome) revision.outcome = outcome;
  return advance(revision, gesture, gesture ? DRAG_GRACE : 0);
}

export const anyError = ([error]) => error?.message;

let verdict; // on the latest proposal

/** Resolves once no edit may still be taken back, so that what is saved is what the page goes on to show. */
export const settled = () => Promise.allSettled([verdict]);

/**
 * An edit that stands only if the service has nothing against it. `objection(errors, before, after)` gets the errors
 * that the edit brought and both outcomes. If it gives a reason, the edit is taken back and that reason is thrown.
 * It is also taken back if `signal` is aborted while the service has yet to answer.
 */
export function propose(change, objection = anyError, signal = undefined) {
  verdict = putToService(change, objection, signal);
  return verdict;
}

async function putToService(change, objection, signal) {
  const { revision: before, past, future } = state;
  const answered = edit(change);
  const after = state.revision;

  function takeBack() {
    Object.assign(state, { past, future });
    present(before);
  }

  await Promise.race([answered, new Promise((stop) => signal?.addEventListener("abort", stop))]);
  if (state.revision !== after) return;
  if (signal?.aborted) takeBack();
  signal?.throwIfAborted();
  if (!after.outcome || after.outcome.isTransient) return;
  // One error can hide another, so in a case that was already refused a new one need not be this edit's.
  const brought = before.outcome?.result ? errorsIn(after.outcome.diagnostics) : [];
  const reason = objection(brought, before.outcome, after.outcome);
  if (!reason) return;
  takeBack();
  throw new Error(reason);
}

export function retype(text) {
  const { files, name, withdrawn } = state.revision;
  return advance({ ...encoded(text), files, name, withdrawn }, "typing", 0);
}

/** Keep the case's bytes, and give it other files. It works on a case that cannot be drawn too. */
export function setFiles(files) {
  const { bytes, text, name, withdrawn, doc, expanded, model } = state.revision;
  return advance({ bytes, text, name, withdrawn, doc, expanded, model, files }, null, 0);
}

function advance(revision, gesture, grace) {
  if (!gesture || gesture !== lastGesture) state.past = [...state.past.slice(-MOST_UNDO), state.revision];
  state.future = [];
  lastGesture = gesture;
  return present(revision, grace);
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);

function travel(from, to) {
  if (!from.length) return;
  endGesture();
  state.drafts.clear();
  to.push(state.revision);
  present(from.pop());
}

export const retry = () => present(state.revision);

async function present(revision, grace = 0) {
  Object.assign(state, { revision, notice: null });
  delete revision.trials;
  if (revision.outcome?.isTransient) delete revision.outcome;
  await drawAround(revision.outcome || enqueue("case", () => answer(revision)), grace);
  setTimeout(() => {
    const { outcome } = revision;
    if (revision !== state.revision || !outcome?.result || outcome.isReviewed) return;
    enqueue("review", () => review(revision, outcome)).then(listener);
  }, PAUSE);
}

/** Draw now, or after `grace` at the latest, and again when the work is done. */
export async function drawAround(work, grace = DRAG_GRACE) {
  let timer;
  if (grace) timer = setTimeout(listener, grace);
  else listener();
  await work;
  clearTimeout(timer);
  listener();
}

/** Leave a revision to the Source view. */
export function giveUpDrawing(revision) {
  revision.doc = undefined;
  revision.model = undefined;
}

async function answer(revision) {
  const { text, answered } = revision;
  const outcome = answered?.text === text ? answered.outcome : await outcomeOf(revision);
  try {
    const doc = revision.doc ?? (isReadable(outcome) ? parse(text) : undefined);
    if (isDrawable(doc)) await interpret(revision, doc, outcome);
  } catch {
    giveUpDrawing(revision); // it is another tool's format, or so far from a case that only its diagnostics can help
  }
  revision.outcome = outcome;
}

async function interpret(revision, doc, outcome) {
  const expanded = needsExpanding(doc) ? ((await expand(revision, doc)) ?? revision.expanded) : undefined;
  if (doc.network && !expanded) return;
  Object.assign(revision, { doc, expanded, model: modelOf({ doc, expanded }) });
  const more = outcome.result && (await missingMarginals(revision, outcome.result));
  if (more) outcome.result.marginals = { ...outcome.result.marginals, ...more };
}

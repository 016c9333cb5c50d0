// Files coming in: as a case, as a model, as a laboratory's data, or to join the case that is open.

import { get, Refusal } from "./api.js";
import { ask } from "./dialogs.js";
import { assign } from "./edits.js";
import { contentsOf, holding } from "./laboratory/contents.js";
import { valuesBehind } from "./laboratory/form.js";
import { isLaboratoryFile, laboratoryCase } from "./laboratory/intake.js";
import { caseOverModel, isMeantAsCase, textOf } from "./opening.js";
import { bytesOf, readFiles } from "./picking.js";
import { edit, hasOwnFigures, isUnsaved, open, setFiles, show, state, whileOpening } from "./store.js";
import { diagnosticList } from "./views/diagnostics.js";

const NEVER_SAVED = { text: null };

const stem = (name) => name.replace(/(\.\w+)?(\.gz)?$/, "");
const without = (files, main) => new Map([...files].filter(([name]) => name !== main));

function mayDiscard() {
  document.querySelector("input:focus")?.blur(); // text being typed belongs to the case that is open
  if (!isUnsaved() && !hasOwnFigures()) return true;
  return ask({
    title: "Discard your changes?",
    about: isUnsaved()
      ? "The open case has changes that have not been downloaded."
      : "Your answers to the questionnaire, and any prior that you tried, will be lost.",
    action: "Discard",
    dismiss: "Keep it open",
  });
}

/** `opened` is what store.open() takes, and `shown` what store.show() does. */
async function replaceCase(opened, shown = {}) {
  if (!(await mayDiscard())) return;
  const answered = open(opened);
  show(shown);
  await answered;
}

export const openExample = (name) =>
  whileOpening(name, async (signal) => {
    const bytes = await bytesOf(await get(`v1/examples/${encodeURIComponent(name)}`, signal));
    await replaceCase({ bytes, text: textOf(bytes), name: stem(name) });
  });

export const openBlank = () => replaceCase({ doc: { schema_version: "1.0", nodes: [] }, name: "case" });

/** A file takes the place of any that has its name. */
export const attach = (files) => files.size > 0 && setFiles(new Map([...state.revision.files, ...files]));

const isAwaited = (name) =>
  Boolean(state.revision?.text.includes(JSON.stringify(name))) && !state.revision.files.has(name);

export async function openFiles(chosen) {
  const files = await readFiles(chosen);
  const names = [...files.keys()];
  if (!names.length) return;
  const archive = names.find((name) => /\.zip$/i.test(name));
  if (archive) throw new Error(`Unpack ${archive}, and open the files in it together.`);
  const cases = names.filter((name) => isMeantAsCase(files.get(name)));
  if (names.every(isAwaited) && !state.revision.outcome?.result) return attach(files);
  if (cases.length) return openMain(cases.length === 1 ? cases[0] : await askWhichIsMain(names), files);

  let contents;
  await whileOpening(names.join(", "), async (signal) => (contents = await contentsOf(files, signal)));
  const models = holding(contents, "model").map(({ name }) => name);
  if (models.length) return openMain(names.length === 1 ? names[0] : await askWhichIsMain(names, models[0]), files);
  if (!contents.some(isLaboratoryFile)) return explain(names.join(", "), contents.flatMap(whyNotOpened));
  const purpose = state.revision ? await askWhatFor() : "new";
  if (purpose === "add") await attach(files);
  if (purpose === "new") await openLaboratoryFiles(files, contents);
}

/** A case keeps its own bytes. Another tool's model stays as it is, under a new case that names it. */
async function openMain(name, all) {
  if (!name) return;
  const bytes = all.get(name);
  const files = without(all, name);
  if (isMeantAsCase(bytes)) return replaceCase({ bytes, text: textOf(bytes), name: stem(name), files });
  try {
    await whileOpening(name, async (signal) => {
      const overModel = await caseOverModel(name, bytes, files, signal);
      await replaceCase({ ...overModel, name: stem(name) });
      const isOfLaboratory = state.revision?.model?.findings.some(({ method }) => method);
      if (isOfLaboratory && state.opened.files === overModel.files) show({ view: "laboratory" });
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await explain(
      name,
      error.diagnostics.map((diagnostic) => ({ file: name, ...diagnostic })),
    );
  }
}

async function openLaboratoryFiles(files, contents) {
  const made = await laboratoryCase(files, contents);
  if (!made) return;
  const [first] = made.files.keys();
  const name = stem(holding(contents, "profiles")[0]?.name ?? first);
  await replaceCase({ ...made, name }, { view: "laboratory", saved: NEVER_SAVED });
}

/** Ask again about the open case's files. A case that the form did not write, as it now stands, is not altered. */
export async function askAgainWhoIsWho() {
  const { doc, files } = state.revision;
  const contents = await contentsOf(files);
  const earlier = valuesBehind(doc);
  if (!earlier) return openLaboratoryFiles(files, contents);
  const made = await laboratoryCase(files, contents, earlier);
  if (!made) return;
  const { report, ...parts } = made.doc;

  function rewrite(copy) {
    Object.assign(copy, parts);
    copy.report = assign({ ...copy.report }, { prior: report?.prior });
    if (!Object.keys(copy.report).length) delete copy.report;
  }

  const all = new Map([...files, ...made.files]);
  await edit(rewrite, { files: all, answered: all.size === made.files.size ? made.answered : undefined });
}

function whyNotOpened({ name, holds, faults }) {
  const message = `It holds data (${holds.join(", ")}) and no case. Open the case that names it, and then add it.`;
  return faults ?? [{ severity: "error", code: "", file: name, message }];
}

const explain = (name, diagnostics) =>
  ask({ title: `${name} could not be opened`, about: diagnosticList(diagnostics), dismiss: "Close" });

async function askToChoose(title, about, field) {
  let chosen;
  const submit = (values) => (chosen = values.chosen);
  await ask({ title, about, fields: [{ name: "chosen", ...field }], action: "Open", submit });
  return chosen;
}

const askWhichIsMain = (names, value) =>
  askToChoose("Which file is the model?", "The others go with it, as its classes, evidence, data or a second model.", {
    label: "Model",
    choices: names.toSorted().map((name) => [name, name]),
    value,
  });

const askWhatFor = () =>
  askToChoose("What are these files for?", "They hold a laboratory's data.", {
    label: "Use them",
    choices: [
      ["new", "For a new case"],
      ["add", "In the open case, in place of any files of the same names"],
    ],
  });

export function chooseFiles() {
  document.getElementById("chooser").click();
}

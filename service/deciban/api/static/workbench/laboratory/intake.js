// From a laboratory's files to a case: ask for what is still missing, and then who is who.

import { ask } from "../dialogs.js";
import { button, h } from "../dom.js";
import { pickFiles, readFiles } from "../picking.js";
import { diagnosticList } from "../views/diagnostics.js";
import { contentsOf, holding, samplesIn } from "./contents.js";
import { askWhoIsWho } from "./form.js";

const KINDS = ["profiles", "frequencies", "settings"];

export const isLaboratoryFile = ({ holds }) => holds.some((kind) => KINDS.includes(kind));

function lacking(contents) {
  const samples = samplesIn(contents).length;
  const hasFrequencies = holding(contents, "frequencies").length + holding(contents, "settings").length > 0;
  return [
    samples === 0 && "the DNA profiles",
    samples === 1 && "a second DNA profile",
    !hasFrequencies && "a table of allele frequencies",
  ].filter(Boolean);
}

function inWords({ name, holds, samples }) {
  const kinds = holds.map((kind) => (kind === "profiles" && samples.length === 1 ? "one profile" : kind));
  return `${name} holds ${kinds.join(" and ")}.`;
}

/** Resolves to the files that were added, which may be none, or to nothing if the user gives up. */
async function askForMore(contents) {
  const usable = contents.filter(isLaboratoryFile);
  const needed = lacking(usable);
  const faults = contents.flatMap((file) => file.faults ?? []);
  const others = contents.filter((file) => !file.faults && !isLaboratoryFile(file));
  let added = new Map();

  async function add(dialog, reading) {
    added = await reading;
    if (added.size) dialog.close("done");
  }
  const dialog = () => document.querySelector("dialog[open]");
  const ondrop = ({ dataTransfer }) => add(dialog(), readFiles(dataTransfer.files));

  addEventListener("drop", ondrop);
  const goesOn = await ask({
    title: needed.length ? "More files are needed" : "Not every file can be used",
    about: h(
      "div.needed",
      h("p", usable.map(inWords).join(" ")),
      others.map((file) => h("p", inWords(file), " It has no part in weighing DNA.")),
      faults.length > 0 && diagnosticList(faults),
      needed.length > 0 && h("p", h("strong", `Add ${needed.join(" and ")}.`)),
      h(
        "div.drop",
        "Drop files here",
        button("Choose files…", () => add(dialog(), pickFiles())),
      ),
    ),
    action: !needed.length && "Go on without it",
  });
  removeEventListener("drop", ondrop);
  return goesOn ? added : undefined;
}

/** Resolves to {doc, answered, files}, or to nothing if the user gives up. */
export async function laboratoryCase(files, contents, earlier) {
  const usable = contents.filter(isLaboratoryFile);
  const kept = new Map(usable.map(({ name }) => [name, files.get(name)]));
  if (usable.length === contents.length && !lacking(usable).length) {
    const made = await askWhoIsWho(kept, usable, earlier);
    return made && { ...made, files: kept };
  }
  const added = await askForMore(contents);
  if (!added) return undefined;
  const unchanged = usable.filter(({ name }) => !added.has(name));
  return laboratoryCase(new Map([...kept, ...added]), [...unchanged, ...(await contentsOf(added))], earlier);
}

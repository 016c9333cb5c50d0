// The form that asks who is who in a laboratory's files. It stays open until the service accepts the case.

import { get } from "../api.js";
import { ask, FieldError } from "../dialogs.js";
import { h } from "../dom.js";
import { assign } from "../edits.js";
import { errorsIn, outcomeOf } from "../evaluation.js";
import { write } from "../json.js";
import { inFormWords } from "./advice.js";
import { checkOf } from "./checks.js";
import { samplesIn } from "./contents.js";
import { frequencyFields, frequencyInputs } from "./fields.js";
import * as kinship from "./kinship.js";
import * as mixture from "./mixture.js";

const TASKS = { kinship, mixture };
const TASK_CHOICES = [
  ["kinship", "How are two people related?"],
  ["mixture", "Is someone's DNA in a trace?"],
];
const GO_ON_CHOICES = [
  ["", "No: I will mend the samples or my choices"],
  ["yes", "Yes: I have looked into it. Answer, with a warning in the report"],
];

const entered = new Map(); // what the form wrote, as text -> the values that it was written from
const asText = ({ nodes, questions, findings }) => JSON.stringify([nodes, questions, findings]);

/** The values that this case was written from, unless its nodes, questions or findings have changed since. */
export const valuesBehind = (doc) => entered.get(asText(doc));

function caseFrom(values, samples, confirmed) {
  const { node, question, finding } = TASKS[values.task].partsOfCase(values, samples);
  const inputs = assign({ ...finding.inputs, ...frequencyInputs(values) }, { confirmed });
  return {
    schema_version: "1.1",
    ...(values.prior && { report: { prior: values.prior } }), // so that a laboratory's report gives it too
    nodes: [node],
    questions: [question],
    findings: [{ id: "dna", node: node.id, ...finding, inputs }],
  };
}

/** Resolves to {doc, answered}, or to nothing if the form is dismissed. `earlier` are values to start from. */
export async function askWhoIsWho(files, contents, earlier = {}) {
  const { $defs: definitions } = await (await get("v1/schemas/case.schema.json")).json();
  const samples = samplesIn(contents);
  let refused; // {people, checks}. Going on is offered for the very choices that were refused, and no others.
  let accepted;

  const peopleFields = (values) => TASKS[values.task].peopleFields(values, samples, definitions).filter(Boolean);
  const peopleIn = (values) => JSON.stringify(peopleFields(values).map(({ name }) => values[name]));
  const checksFor = (values) => (refused?.people === peopleIn(values) ? refused.checks : []);

  function fields(values) {
    const likelyTask = samples.some(({ hasHeights }) => hasHeights) ? "mixture" : "kinship";
    const all = [{ name: "task", label: "Question", choices: TASK_CHOICES, value: likelyTask }];
    if (values.task) {
      all.push(...peopleFields(values), ...TASKS[values.task].settingFields(values, samples, definitions));
      all.push(...frequencyFields(values, contents));
    }
    const shown = all.filter(Boolean).map((field) => startingFrom(earlier[field.name], field));
    if (values.task && checksFor(values).length)
      shown.push({ name: "goOn", label: "Go on in spite of this?", choices: GO_ON_CHOICES, about: write(refused) });
    return shown;
  }

  async function submit({ goOn, ...values }, signal) {
    const confirmed = goOn ? checksFor(values) : [];
    const doc = caseFrom(values, samples, confirmed);
    const text = write(doc);
    const outcome = await outcomeOf({ bytes: text, text, files }, signal);
    if (!outcome.result) {
      const errors = errorsIn(outcome.diagnostics);
      const reasons = errors.map(inFormWords).join("\n");
      if (!errors.every(checkOf)) throw new FieldError(errors.length === 1 && fieldOf(errors[0]), reasons);
      refused = { people: peopleIn(values), checks: [...new Set([...confirmed, ...errors.map(checkOf)])] };
      throw new FieldError("goOn", reasons);
    }
    entered.set(asText(doc), values);
    // A review would fit the data again, to look for parameters and unsourced numbers, which the form never writes.
    outcome.isReviewed = Number.isFinite(outcome.result.questions[0].log10_lr); // it has more to say of an exclusion
    accepted = { doc, answered: { text, outcome } };
  }

  const about = h("p.who", `From ${new Intl.ListFormat("en-GB").format(files.keys())}.`);
  return (await ask({ title: "Who is who?", about, fields, action: "Weigh the DNA", submit })) ? accepted : undefined;
}

function startingFrom(value, field) {
  if (value === undefined) return field;
  return { ...field, value: typeof value === "number" ? String(value) : value };
}

/** Fields are named as the inputs are. The form shows at its foot whatever has no field. */
const fieldOf = ({ pointer, file }) => !file && pointer.match(/\/inputs\/(?:mutation\/)?(\w+)/)?.[1];

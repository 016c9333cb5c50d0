// A method's advice names the inputs of a case. Whoever filled in the form is told of its fields instead.

import { HOW_TO_CONFIRM } from "./checks.js";

/** Each phrase as a method writes it, and as it reads in the form. A test checks that the methods still write each. */
export const PHRASES = [
  ["in exclude_loci", "under “Exclude loci”"],
  ["with exclude_loci", "under “Exclude loci”"],
  ["use exclude_loci", "name the locus under “Exclude loci”"],
  ["state minimum_frequency, or state database_size", "fill in “Minimum frequency”, or give a “Database size” of"],
  ['State a mutation model: "none" if', "Choose a “Mutation model”, which may be none if"],
  [', as in "mutation": {"model": "none"}', ""],
  [
    'Write "maternal_half_sibling" or "paternal_half_sibling"',
    "Choose maternal half sibling or paternal half sibling",
  ],
  ["Remove that role", "Set that undisputed parent to “Not typed”"],
  ["mend the pedigrees", "change who is who"],
  ["add a pedigree with that relationship", "choose that relationship under “Or else”"],
  ["list them under identical", "the case must say so under identical, which this form does not offer"],
  [', or state "linkage": "none" to weigh them as if they were unlinked', ""],
  [
    'Name the kit, as in "kit": "GlobalFiler", or give sizes, or state "degradation": false',
    "Fill in “Kit”, or set “Degradation” to None",
  ],
  ["or give a table of sizes that has them", "or set “Degradation” to None"],
  ["Name a contributor who is known", "Tick a contributor on whom both sides agree"],
  ['state "stutter": "back"', "set “Stutter” to back"],
  ["use fewer replicates", "tick fewer runs"],
  ["state more contributors", "raise “Contributors in all”"],
  ["a drop_out or drop_in that fits", "give a “Drop-out” or “Drop-in” that fits"],
];

/** The message with its place in a file. How to confirm a check is left out, since the form offers that itself. */
export function inFormWords({ message, file, line }) {
  const place = [file, line && `line ${line}`].filter(Boolean).join(", ");
  let words = message.replace(HOW_TO_CONFIRM, "");
  for (const [phrase, inForm] of PHRASES) words = words.replaceAll(phrase, inForm);
  return (place && `${place}: `) + words;
}

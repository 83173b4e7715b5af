// How many planted names, addresses and numbers are replaced, and how much real mathematics is touched.
// Usage: python3 bench/names-people.py | node bench/names.js
import { readFileSync } from "node:fs";
import { standIns } from "../dist/data/conversations/stand-ins.js";

const people = JSON.parse(readFileSync(0, "utf8"));
const records = (path) => readFileSync(`../shared/data/${path}`, "utf8").trim().split("\n").map(JSON.parse);
const hide = await standIns({});
const after = (speaker, text) => hide({ id: "c", turns: [{ speaker, text }], otherColumns: {} }).turns[0].text;
const fullName = ({ first, last }) => `${first} ${last}`;

const SENTENCES = ["Good try, _.", "_, what is next?", "I think _ is right", "Look at _'s method.", "_ has 3 left"];
const PLANTS = {
  "speaker's name": (one) => SENTENCES.map((text) => [fullName(one), text, one.first]),
  "speaker's name in lower case": (one) => SENTENCES.map((text) => [fullName(one), text, one.first.toLowerCase()]),
  "speaker's surname": (one) => [[fullName(one), "Is that _ speaking?", one.last]],
  "name that is introduced": (one) => ["Hi _, let's start", "my name is _"].map((text) => ["user", text, one.first]),
  "name of somebody else": (one) => [["user", "I sit next to _ in class", one.first]],
  "e-mail address": (one) => [["user", "send it to _ please", one.email]],
  "telephone number": (one) => ["my mum is on _.", "call me on _"].map((text) => ["user", text, one.phone]),
};
for (const [kind, plant] of Object.entries(PLANTS)) {
  const planted = people.flatMap(plant);
  const left = planted.filter(([speaker, text, word]) => {
    const words = after(speaker, text.replace("_", word)).split(/[^\p{L}\d]+/u);
    return word.split(/[^\p{L}\d]+/u).some((part) => part.length > 1 && words.includes(part) && !text.includes(part));
  });
  console.log(`${kind}: ${planted.length - left.length} of ${planted.length} replaced`);
}

const texts = [
  ...records("intbench/math500_test.jsonl").flatMap(({ problem, solution }) => [problem, solution]),
  ...records("tutorbench/responses.jsonl").map(({ response }) => response),
  ...records("dialogues/mathdial_test.jsonl").map(({ conversation }) => conversation),
];
const symbols = (text) => text.replace(/(?<![\\\p{L}])\p{Lu}\p{Ll}\p{L}*|\s/gu, "");
const touched = texts.filter(
  (text, index) => symbols(after(fullName(people[index % people.length]), text)) !== symbols(text),
);
console.log(`real texts in which anything but a capitalised name changed: ${touched.length} of ${texts.length}`);

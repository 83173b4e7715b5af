import type { Category } from "../classify.js";

type Kind = Category & { orientation: "scaffolding" | "rigor" | "neutral" };

function category(id: string, orientation: Kind["orientation"], name: string, description: string): Kind {
  return { id, orientation, name, description };
}

/** The 13 kinds of tutor action of Zhang et al. (2026), under their letters. The wording is ours. */
export const MOMENT_STRATEGIES: readonly Kind[] = [
  category("A", "scaffolding", "Leading questions", "steers to one answer with narrow questions"),
  category("B", "scaffolding", "Smaller steps", "divides the task into parts"),
  category("C", "scaffolding", "Explaining", "teaches, shows how, or solves it alongside the student"),
  category("D", "scaffolding", "Another form", "recasts the task as a picture, a comparison or other words"),
  category("E", "scaffolding", "Hints", "gives a clue or reminder, points at something, or rules choices out"),
  category("F", "scaffolding", "Giving the answer", "states an answer, a step or a correction without teaching it"),
  category("G", "rigor", "Asking why", "has the student justify, explain a method or define a term"),
  category("H", "rigor", "Stepping back", "leaves the student to work alone"),
  category("I", "rigor", "Harder task", "raises the difficulty or extends the problem"),
  category("J", "rigor", "Self-checking", "has the student verify, rethink or rate their own answer"),
  category("K", "neutral", "Praise and check-ins", "encourages, confirms, or asks how it is going"),
  category("L", "neutral", "Moving on", "goes to the next problem or topic"),
  category("M", "neutral", "Other", "does anything else, such as housekeeping or reading aloud"),
];

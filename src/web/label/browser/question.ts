import { element } from "../../browser/element.js";
import { richText } from "../../browser/rich-text.js";
import type { Question } from "../replies.js";

export const CHOICE_KEYS: string[] = [..."1234567890"];

/** A question with a button for each choice. Where it has a line that describes each, the lines go on the buttons. */
export function drawQuestion(
  { question, choices }: Question,
  onChoice: (choice: string) => (event: MouseEvent) => void,
): HTMLElement {
  const lines = question.split("\n");
  const described = choices.map((choice) => lines.find((line) => line.startsWith(`${choice} (`)));
  const isDescribed = described.every((line) => line !== undefined);
  const buttons = choices.map((choice, index) => {
    const key = CHOICE_KEYS[index];
    const text = (isDescribed && described[index]?.slice(choice.length).replace(/^ \((.*?)\):/, "$1:")) || choice;
    return element(
      "button",
      { value: choice, onclick: onChoice(choice) },
      key && element("kbd", { ariaHidden: "true" }, key),
      " ",
      text,
    );
  });
  const asked = isDescribed ? lines.filter((line) => !described.includes(line)).join("\n") : question;
  return element(
    "fieldset",
    { className: "card", tabIndex: -1 },
    element("legend", {}, richText(asked)),
    element("div", { className: isDescribed ? "described" : "row" }, buttons),
  );
}

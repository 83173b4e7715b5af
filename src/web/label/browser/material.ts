import { element, fill, storedImage } from "../../browser/element.js";
import { richText } from "../../browser/rich-text.js";
import type { Sheet } from "../replies.js";

/** A line in capitals that opens a paragraph. */
const HEADING = /(?:^|\n\n)([A-Z][A-Z ]{3,30})\n/;

/** Shows what there is to read. Its last part is the one in question, so the end of a long lesson comes into view. */
export function showMaterial(pane: HTMLElement, { material, images }: Sheet): void {
  const parts = material
    .split(HEADING)
    .map((text, index) => (index % 2 ? element("h3", {}, text) : text && richText(text)));
  fill(pane, images.map(storedImage), parts);
  pane.scrollTop = 0;
  scrollTo(0, 0);
  const last = pane.querySelector("h3:last-of-type");
  if (last && images.length === 0 && last.getBoundingClientRect().bottom > innerHeight) {
    (pane.scrollHeight > pane.clientHeight ? pane : window).scrollBy(
      0,
      last.getBoundingClientRect().top - innerHeight / 2,
    );
  }
}

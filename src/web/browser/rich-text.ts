// Shows text from a model or a person, with its Markdown, mathematics and code: `parent.append(richText(reply))`.
// Nodes are built from the parser's tokens, so the text never becomes markup, a link or an image.
import { Marked, type MarkedToken, type Token, type Tokens } from "/assets/marked/marked.esm.js";
import { type Child, element } from "./page.js";
import { type Piece, splitText } from "./text-pieces.js";
import { typeset } from "./typeset.js";

// Past these numbers of characters in one text, mathematics and Markdown stay as written, so that the page stays quick.
const MATH_BUDGET = 20_000;
const MARKDOWN_BUDGET = 50_000;
/** The parser recurses into each quotation, list and emphasis. */
const NESTS_DEEPLY = /^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){20}|\*{200}/m;

/** Stands for a piece while the parser reads the text. Markdown takes the private-use character for a letter. */
const PLACEHOLDER = /\uE000(\d+)\uE000/g;

// Links and HTML stay as written. An indented line is more often a step than code, and dashes under a line a sum.
const UNREAD = ["link", "reflink", "def", "autolink", "url", "html", "tag", "code", "lheading"];
const markdown = new Marked({ tokenizer: Object.fromEntries(UNREAD.map((rule) => [rule, () => undefined])) });

export function richText(text: string): HTMLElement {
  return element("div", { className: "prose" }, new RichText(text).nodes);
}

/** Text that is all code. It can be focused, so that the keyboard can scroll it. */
export function codeBlock(code: string): HTMLElement {
  return element("pre", { tabIndex: 0 }, element("code", {}, code));
}

class RichText {
  readonly nodes: Child;
  private readonly pieces: Piece[];
  private mathLeft = MATH_BUDGET;

  constructor(text: string) {
    this.pieces = splitText(text.replace(/\r\n?/g, "\n"));
    const masked = this.pieces
      .map(({ kind, source }, at) => (kind === "text" ? source.replaceAll("\uE000", "\uFFFD") : `\uE000${at}\uE000`))
      .join("");
    const isReadable = text.length <= MARKDOWN_BUDGET && !NESTS_DEEPLY.test(masked);
    this.nodes = isReadable ? this.showAll(markdown.lexer(masked)) : this.showText(masked);
  }

  private showAll(tokens: Token[]): Child {
    return tokens.map((token) => this.show(token as MarkedToken));
  }

  private show(token: MarkedToken): Child {
    switch (token.type) {
      case "space":
        return null;
      case "paragraph":
        return element("p", {}, this.showAll(token.tokens));
      case "text":
        return token.tokens ? element("p", {}, this.showAll(token.tokens)) : this.showText(token.raw);
      case "heading":
        // A reply's headings stay out of the page's own outline.
        return token.text
          ? element("p", { className: `heading level-${token.depth}` }, this.showAll(token.tokens))
          : element("p", {}, token.raw.trim());
      case "strong":
      case "em":
      case "blockquote":
        return element(token.type, {}, this.showAll(token.tokens));
      case "del":
        // One tilde means "about".
        return token.raw.startsWith("~~")
          ? element("del", {}, this.showAll(token.tokens))
          : ["~", this.showAll(token.tokens), "~"];
      case "hr":
      case "br":
        return element(token.type);
      case "code":
        // What follows the opening fence is left out only if it is the name of a language.
        return codeBlock(this.asWritten(token.text && /^[\w+#-]*$/.test(token.lang ?? "") ? token.text : token.raw));
      case "codespan":
        return element("code", {}, this.asWritten(token.text));
      case "escape":
        // Any other backslash is more likely TeX.
        return /[$*_#`|]/.test(token.text) ? token.text : token.raw;
      case "list":
        return element(
          token.ordered ? "ol" : "ul",
          {},
          token.items.map((item) => this.showItem(item)),
        );
      case "table":
        return this.showTable(token);
      default:
        return this.showText(token.raw);
    }
  }

  /** The marker is the one written: "- 3" may be a subtraction, and "7." the number of a turn. */
  private showItem({ raw, tokens }: Tokens.ListItem): HTMLElement {
    const marker = /\d+[.)]|\S/.exec(raw)?.[0].replace("*", "•");
    return element("li", {}, element("span", {}, `${marker} `), element("div", {}, this.showAll(tokens)));
  }

  private showTable({ raw, header, rows }: Tokens.Table): HTMLElement {
    // The parser drops the cells that a row has beyond the header's.
    const lettersIn = (text: string): number => text.replace(/[\s|:\\-]/g, "").length;
    const cellTexts = [header, ...rows].flat().map(({ text }) => text);
    if (lettersIn(cellTexts.join("")) < lettersIn(raw)) return element("p", {}, this.showText(raw.trimEnd()));
    const showCell = ({ header, align, text }: Tokens.TableCell): HTMLElement => {
      const tokens = new markdown.Lexer(markdown.defaults).inlineTokens(text.replace(/<br ?\/?>/g, "\n"));
      return element(header ? "th" : "td", { className: align ? `align-${align}` : "" }, this.showAll(tokens));
    };
    const lines = [header, ...rows].map((cells) => element("tr", {}, cells.map(showCell)));
    return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, lines));
  }

  private showText(masked: string): Child {
    const parts = masked.split(PLACEHOLDER);
    const pieceAt = (at: number): Piece | undefined => this.pieces[Number(parts[at])];
    const isBlock = (at: number): boolean => ["displayMath", "bareCode"].includes(pieceAt(at)?.kind ?? "");
    return parts.map((part, at) => {
      if (at % 2 === 1) return this.showPiece(pieceAt(at) as Piece);
      // A block brings its own line break.
      return isBlock(at - 1) ? part.replace(/^ *\n/, "") : part;
    });
  }

  private showPiece(piece: Piece): Child {
    if (piece.kind === "literal") return piece.source;
    if (piece.kind === "bareCode") return codeBlock(piece.source);
    this.mathLeft -= piece.source.length;
    const shown = this.mathLeft < 0 ? piece.source : typeset(piece);
    if (shown instanceof HTMLElement) shown.dataset.source = piece.source;
    return shown === piece.source && piece.kind === "displayMath" ? element("div", {}, shown) : shown;
  }

  private asWritten(masked: string): string {
    return masked.replace(PLACEHOLDER, (_, at) => (this.pieces[Number(at)] as Piece).source);
  }
}

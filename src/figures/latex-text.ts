import { oneLine } from "./text.js";

const GREEK =
  "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau " +
  "υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega";
const LATEX: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  '"': "\\texttt{\\char34}",
  "`": "\\textasciigrave{}",
  // A row that began with one of these would be read as an argument of the line break before it.
  "[": "{[}",
  "*": "{*}",
  // Only before another hyphen, with which it would make a dash.
  "-": "-{}",
  ...Object.fromEntries([..."&%$#_{}"].map((sign) => [sign, `\\${sign}`])),
  "–": "--",
  "†": "\\dag{}",
  "−": "$-$",
  "≥": "$\\geq$",
  "≤": "$\\leq$",
  "≈": "$\\approx$",
  "≠": "$\\neq$",
  "∞": "$\\infty$",
  "√": "$\\surd$",
  // pdfLaTeX stops at a Greek letter in text.
  ...Object.fromEntries(GREEK.split(" ").map((pair) => [pair[0], `$\\${pair.slice(1)}$`])),
};

/** Text as LaTeX that prints it. None of it can become a command. */
export function latexText(text: string): string {
  return oneLine(text).replace(/[^a-z\d -]|-(?=-)/gi, (sign) => LATEX[sign] ?? sign);
}

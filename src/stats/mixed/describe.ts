import { FAMILIES } from "./families.js";
import type { MixedModelFit } from "./fit.js";
import type { PriorInUse } from "./priors.js";

/** A fit as text: whether it converged, the data used, each term's posterior and the priors. `console.log` prints it. */
export function describeFit(fit: MixedModelFit): string {
  const { chains, draws, seed } = fit.sampler;
  const groups = Object.entries(fit.groups).map(([name, levels]) => `; ${name}: ${levels} levels`);
  const tail = Number((50 * (1 - fit.level)).toPrecision(6));
  const rows = fit.summary.map(({ term, mean, sd, lower, upper, rhat, essBulk, essTail }) => {
    // Enough decimals to give the sd three digits.
    const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(sd)), 0), 12);
    const posterior = [mean, sd, lower, upper].map((value) => value.toFixed(decimals));
    // JSON turns an infinite R-hat into null.
    return [term, ...posterior, (rhat ?? Infinity).toFixed(3), essBulk.toFixed(0), essTail.toFixed(0)];
  });
  const header = ["term", "mean", "sd", `${tail}%`, `${100 - tail}%`, "R-hat", "bulk ESS", "tail ESS"];
  const width = Math.max(...fit.priors.map(({ term }) => term.length));
  const lines = [
    ...(fit.converged ? [] : ["THIS FIT DID NOT CONVERGE. Do not report its numbers."]),
    fit.formula,
    `${fit.family} (${FAMILIES[fit.family].link} link); ${fit.n} rows used, ${fit.missing} missing${groups.join("")}`,
    `${chains} × ${draws} draws, seed ${seed}; ${fit.divergences} divergences${fit.converged ? "; converged" : ""}`,
    "",
    ...align([header, ...rows]),
    "",
    "Priors",
    ...fit.priors.map((prior) => `${prior.term.padEnd(width)}  ${describePrior(prior)}`),
    ...(fit.warnings.length > 0 ? ["", ...fit.warnings.map((warning) => `Warning: ${warning}`)] : []),
  ];
  return lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}

function describePrior({ prior: { dist, ...parameters }, default: isDefault, centred }: PriorInUse): string {
  const values = Object.entries(parameters).map(([name, value]) => `${name} ${Number(value.toPrecision(4))}`);
  return `${dist}(${values.join(", ")})${centred ? " at the predictors' means" : ""}${isDefault ? ", default" : ""}`;
}

function align(rows: string[][]): string[] {
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows.map((row) =>
    row.map((cell, at) => (at ? cell.padStart(widths[at]!) : cell.padEnd(widths[0]!))).join("  "),
  );
}

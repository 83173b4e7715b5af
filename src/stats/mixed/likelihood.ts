import { FAMILIES, type Slope } from "./families.js";
import { dot } from "./matrix.js";
import type { Model } from "./model.js";

// A running product of (1 + odds) stays finite if it is logged at the first limit and no logit passes the second.
const LARGEST_PRODUCT = 1e150;
const LARGEST_LOGIT = 340;

/** The log likelihood of a model's coefficients, and its gradient. */
export class Likelihood {
  private readonly byCell: Float64Array;
  private readonly entryValues: Float64Array;
  private readonly entryScores: Float64Array;
  private readonly entrySums: Float64Array;
  private readonly binomial: boolean;

  constructor(private readonly model: Model) {
    const { entryCount } = model;
    this.byCell = new Float64Array(model.cells.counts.length);
    this.entryValues = new Float64Array(entryCount);
    this.entryScores = new Float64Array(entryCount);
    this.entrySums = new Float64Array(entryCount);
    for (const table of model.tables) scatter(table, model.cells.sums, this.entrySums);
    this.binomial = FAMILIES[model.family].dispersion === undefined;
  }

  /** Each cell's linear predictor, in an array that the next call reuses. */
  predict(coefficients: Float64Array): Float64Array {
    this.fillEntries(coefficients);
    return this.sumEntries();
  }

  /** The log likelihood with its derivative by log dispersion. Overwrites `gradient`. */
  evaluate(coefficients: Float64Array, dispersion: number, gradient: Float64Array): Slope {
    const { model, entryScores } = this;
    this.fillEntries(coefficients);
    let result: Slope;
    if (this.binomial && allWithin(this.entryValues, LARGEST_LOGIT / model.tables.length)) {
      result = { value: this.binomialFromOdds(), derivative: 0 };
    } else {
      result = FAMILIES[model.family].evaluate(model.cells, this.sumEntries(), dispersion);
      entryScores.fill(0);
      for (const table of model.tables) scatter(table, this.byCell, entryScores);
    }
    gradient.fill(0);
    for (const { firstEntry, coefficients: targets, weights } of model.summands) {
      // A run of entries with one coefficient is summed in a register: additions to one address wait on each other.
      let target = targets[0]!;
      let sum = 0;
      for (let i = 0; i < weights.length; i++) {
        if (targets[i] !== target) {
          gradient[target]! += sum;
          target = targets[i]!;
          sum = 0;
        }
        sum += weights[i]! * entryScores[firstEntry + i]!;
      }
      gradient[target]! += sum;
    }
    return result;
  }

  private fillEntries(values: Float64Array): void {
    const { entryValues } = this;
    entryValues.fill(0);
    for (const { firstEntry, coefficients, weights } of this.model.summands) {
      for (let i = 0; i < weights.length; i++) entryValues[firstEntry + i]! += weights[i]! * values[coefficients[i]!]!;
    }
  }

  private sumEntries(): Float64Array {
    const { byCell, entryValues } = this;
    byCell.fill(0);
    for (const table of this.model.tables) {
      for (let cell = 0; cell < table.length; cell++) byCell[cell]! += entryValues[table[cell]!]!;
    }
    return byCell;
  }

  /**
   * The binomial likelihood with no exp or log per cell: odds are products of exponentiated entries, and cells of
   * equal count share one log of the product of their (1 + odds).
   */
  private binomialFromOdds(): number {
    const { entryValues: odds, entryScores: scores, entrySums } = this;
    const { tables, cells } = this.model;
    const { counts } = cells;
    let value = dot(entrySums, odds);
    for (let entry = 0; entry < odds.length; entry++) odds[entry] = Math.exp(odds[entry]!);
    scores.set(entrySums);
    // Two tables is the usual case, so they are read outside the loop over tables.
    const first = tables[0]!;
    const second = tables[1] ?? first;
    const tableCount = tables.length;
    for (let cell = 0; cell < counts.length; ) {
      const count = counts[cell]!;
      let product = 1;
      for (; cell < counts.length && counts[cell] === count && product < LARGEST_PRODUCT; cell++) {
        const one = first[cell]!;
        const other = second[cell]!;
        let cellOdds = odds[one]!;
        if (tableCount > 1) cellOdds *= odds[other]!;
        for (let table = 2; table < tableCount; table++) cellOdds *= odds[tables[table]![cell]!]!;
        product *= 1 + cellOdds;
        const expected = (count * cellOdds) / (1 + cellOdds);
        scores[one]! -= expected;
        if (tableCount > 1) scores[other]! -= expected;
        for (let table = 2; table < tableCount; table++) scores[tables[table]![cell]!]! -= expected;
      }
      value -= count * Math.log(product);
    }
    return value;
  }
}

function allWithin(values: Float64Array, limit: number): boolean {
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]!) > limit) return false;
  return true;
}

function scatter(table: Int32Array, byCell: Float64Array, byEntry: Float64Array): void {
  for (let cell = 0; cell < table.length; cell++) byEntry[table[cell]!]! += byCell[cell]!;
}

/** An array of objects, or an Arquero table. */
export type Rows<Row extends object = Record<string, unknown>> = readonly Row[] | { objects(): object[] };

/** The rows as an array, whichever form they came in. */
export function toObjects<Row extends object>(rows: Rows<Row>): readonly Row[] {
  return "objects" in rows ? (rows.objects() as Row[]) : rows;
}

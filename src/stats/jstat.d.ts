/** The part of jStat in use here; the package ships no types. */
declare module "jstat" {
  const jStat: {
    normal: { cdf(x: number, mean: number, sd: number): number; inv(p: number, mean: number, sd: number): number };
    studentt: { inv(p: number, degrees: number): number };
    beta: { inv(p: number, alpha: number, beta: number): number };
    chisquare: { inv(p: number, degrees: number): number };
    combinationln(n: number, k: number): number;
  };
  export default jStat;
}

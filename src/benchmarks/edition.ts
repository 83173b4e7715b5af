/**
 * A run stores its prompts, but reply schemas and the rules for reading replies are code. The setting `edition` says
 * which of those go with the run's prompts. Edition 1 is release 0.2.0's, whose runs have no such setting.
 */
export type Edition = { edition?: number };

export const CURRENT_EDITION: Edition = { edition: 2 };
export const FIRST_EDITION: Edition = { edition: 1 };

/** For the benchmarks that count words or look for an answer, which they do as the audit does from this edition on. */
export const SHARED_MEASURES_EDITION: Edition = { edition: 3 };

export const hasSharedMeasures = ({ edition = 1 }: Edition): boolean => edition >= 3;

export const isFirstEdition = ({ edition = 1 }: Edition): boolean => edition === 1;

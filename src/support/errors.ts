/** Where in a file something is. */
export type Place = { path: string; line?: number };

/** A fault in what the user supplied. Its message is complete, so the command line prints it without a stack. */
export class InputError extends Error {
  override readonly name: string = "InputError";

  constructor(message: string, place?: Place) {
    super(place ? `${describePlace(place)}: ${message}` : message);
  }
}

export function describePlace({ path, line }: Place): string {
  return line === undefined ? path : `${path}, line ${line}`;
}

export const NO_SUCH_PATH = "no such file or folder";

const FILE_FAULTS: Record<string, string> = {
  ENOENT: NO_SUCH_PATH,
  ENOTDIR: "part of this path is a file, not a folder",
  EISDIR: "this is a folder, not a file",
  EEXIST: "this is a file, not a folder",
  EACCES: "permission denied",
  EROFS: "the disk is read-only",
  EBUSY: "another program has this file open",
  ELOOP: "this link leads back to itself",
  ENAMETOOLONG: "the name is too long",
  ENOSPC: "the disk is full",
};

/** Restates a file system error that the user can mend; any other error is returned as it is. */
export function explainFileError(error: unknown, path: string): unknown {
  const fault = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ""];
  return fault ? new InputError(fault, { path }) : error;
}

/** For a promise's `catch`: throws what `explainFileError` gives. */
export function explainedAt(path: string): (error: unknown) => Promise<never> {
  return (error) => Promise.reject(explainFileError(error, path));
}

/** For a `catch`: gives back an `InputError`, and throws any other error. */
export function asInputError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  throw error;
}

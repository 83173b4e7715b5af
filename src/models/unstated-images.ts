import { ModelError } from "./errors.js";
import type { Model, ModelRequest } from "./model.js";

const UNSTATED =
  "it may drop an image and answer from the text. If it sees images, add ,images=yes (for a function, images: true). " +
  "If not, add ,images=no for a text-only score, with a new `out` folder if it has answered here";

/** For a model that may ignore an image without an error: it gets none until the user says that it sees them. */
export function refusingImages(model: Model, label: string): Model {
  const { batches } = model;
  const checked = (request: ModelRequest): ModelRequest => {
    if (request.messages.some(({ images }) => images)) throw new ModelError(label, UNSTATED);
    return request;
  };
  return {
    ...model,
    complete: async (request, signal, priority) => model.complete(checked(request), signal, priority),
    batches: batches && { ...batches, encode: (id, request) => batches.encode(id, checked(request)) },
  };
}

import { type LabellingOptions, serveLabelling, serveViewer, type ViewerOptions } from "../web/index.js";

export async function viewCommand(folder: string, options: ViewerOptions): Promise<void> {
  console.log((await serveViewer(folder, options)).url);
  console.error("Open this address in a browser. Ctrl+C stops the server.");
}

export async function labelCommand(folder: string, options: LabellingOptions): Promise<void> {
  console.log((await serveLabelling(folder, options)).url);
  console.error('Open this address in a browser. Ctrl+C stops the server, and "tutorlab judges" uses the labels.');
}

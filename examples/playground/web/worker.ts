// Runs the judge away from the page, so that a slow reading never holds up typing.

import type { Answer, Job, Reply } from "./protocol.js";
import { run } from "./wasi.js";

/** JSON can spell half of a character, which the judge would refuse, so it is replaced. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

async function replyTo({ program, questions }: Job): Promise<Reply> {
  try {
    const input = questions.map((question) => JSON.stringify(question, wellFormed));
    const output = await run(program, input.join("\n"));
    const lines = output.trimEnd().split("\n");
    return { answers: lines.map((line) => JSON.parse(line) as Answer) };
  } catch (error) {
    return { failure: String(error) };
  }
}

self.onmessage = async (event: MessageEvent<Job>): Promise<void> => {
  self.postMessage(await replyTo(event.data));
};

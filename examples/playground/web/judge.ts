// Loads the judge, and puts questions to it.

import type { Answer, Job, Question, Reply } from "./protocol.js";

/**
 * It is compressed at build time, since not every host compresses WebAssembly. With the usual `.gz`,
 * some hosts would have the browser unpack it before we do.
 */
const PROGRAM = "judge.wasm.gzip";
const TIME_LIMIT_SECONDS = 20;

export class Judge {
  private readonly program: WebAssembly.Module;
  private worker = startWorker();

  private constructor(program: WebAssembly.Module) {
    this.program = program;
  }

  /** `onProgress` is told what share of the download has arrived. */
  static async load(onProgress: (share: number) => void): Promise<Judge> {
    const response = await fetch(new URL(PROGRAM, import.meta.url));
    if (!response.ok || response.body === null) {
      throw new Error(`${PROGRAM} answered with status ${response.status}`);
    }
    const size = Number(response.headers.get("Content-Length"));
    let arrived = 0;
    const counter = new TransformStream<Uint8Array<ArrayBuffer>, BufferSource>({
      transform(chunk, controller): void {
        arrived += chunk.length;
        if (size > 0) {
          onProgress(arrived / size);
        }
        controller.enqueue(chunk);
      },
    });
    const bytes = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    const unpacked = new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
    return new Judge(await WebAssembly.compileStreaming(unpacked));
  }

  /** Wait for one call to end before the next. */
  async ask(questions: Question[]): Promise<Answer[]> {
    const reply = await new Promise<Reply>((resolve) => {
      const timer = setTimeout(() => {
        this.worker.terminate();
        this.worker = startWorker();
        resolve({ failure: `it took over ${TIME_LIMIT_SECONDS} seconds` });
      }, TIME_LIMIT_SECONDS * 1000);
      this.worker.onmessage = (event: MessageEvent<Reply>): void => {
        clearTimeout(timer);
        resolve(event.data);
      };
      this.worker.postMessage({ program: this.program, questions } satisfies Job);
    });
    if ("failure" in reply) {
      throw new Error(reply.failure);
    }
    return reply.answers;
  }
}

function startWorker(): Worker {
  return new Worker(new URL("worker.js", import.meta.url), { type: "module" });
}

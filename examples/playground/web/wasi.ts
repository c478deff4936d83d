// As much of WASI as the judge needs: input, output, a clock and random bytes. It gets no files.

const OK = 0;
const BAD_DESCRIPTOR = 8;
const NOT_SUPPORTED = 52;
const STDOUT = 1;

type SystemCall = (...values: never[]) => number;

class System {
  memory = new WebAssembly.Memory({ initial: 0 });
  readonly output: Uint8Array<ArrayBuffer>[] = [];
  private input: Uint8Array;

  constructor(input: string) {
    this.input = new TextEncoder().encode(input);
  }

  readonly calls: Record<string, SystemCall> = {
    fd_read: (_descriptor: number, list: number, count: number, result: number): number => {
      let total = 0;
      for (const buffer of this.buffers(list, count)) {
        const part = this.input.subarray(0, buffer.length);
        buffer.set(part);
        this.input = this.input.subarray(part.length);
        total += part.length;
      }
      return this.store(result, total);
    },
    fd_write: (descriptor: number, list: number, count: number, result: number): number => {
      let total = 0;
      for (const buffer of this.buffers(list, count)) {
        if (descriptor === STDOUT) {
          this.output.push(buffer.slice());
        } else {
          console.error(new TextDecoder().decode(buffer));
        }
        total += buffer.length;
      }
      return this.store(result, total);
    },
    // This is how the C library learns that no folder was opened for it.
    fd_prestat_get: (): number => BAD_DESCRIPTOR,
    environ_sizes_get: (count: number, size: number): number => {
      this.store(count, 0);
      return this.store(size, 0);
    },
    environ_get: (): number => OK,
    clock_time_get: (_clock: number, _precision: bigint, result: number): number => {
      new DataView(this.memory.buffer).setBigUint64(result, BigInt(Date.now()) * 1_000_000n, true);
      return OK;
    },
    random_get: (start: number, length: number): number => {
      crypto.getRandomValues(new Uint8Array(this.memory.buffer, start, length));
      return OK;
    },
    // A program that succeeds returns without this call.
    proc_exit: (status: number): never => {
      throw new Error(`the judge ended with status ${status}`);
    },
  };

  /** The buffers that a list of starts and lengths names. */
  private buffers(list: number, count: number): Uint8Array<ArrayBuffer>[] {
    const view = new DataView(this.memory.buffer);
    const buffers: Uint8Array<ArrayBuffer>[] = [];
    for (let index = 0; index < count; index++) {
      const start = view.getUint32(list + index * 8, true);
      const length = view.getUint32(list + index * 8 + 4, true);
      buffers.push(new Uint8Array(this.memory.buffer, start, length));
    }
    return buffers;
  }

  private store(address: number, value: number): number {
    new DataView(this.memory.buffer).setUint32(address, value, true);
    return OK;
  }
}

/** Runs `program` afresh on `input`, and gives what it printed. */
export async function run(program: WebAssembly.Module, input: string): Promise<string> {
  const system = new System(input);
  const imports: Record<string, SystemCall> = {};
  for (const { name } of WebAssembly.Module.imports(program)) {
    imports[name] = system.calls[name] ?? ((): number => NOT_SUPPORTED);
  }
  const { exports } = await WebAssembly.instantiate(program, { wasi_snapshot_preview1: imports });
  system.memory = exports["memory"] as WebAssembly.Memory;
  (exports["_start"] as () => void)();
  return new Blob(system.output).text();
}

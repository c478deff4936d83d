import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const PROGRAM: string = "termaxa";
const WIRED: string = "everywhere";
const TIMEOUT_MS: number = 60_000;
const STATE: string = process.env.TERMAXA_HOME || join(homedir(), ".termaxa");

/** What the project's bridge and the user's share, when an agent has loaded both. */
interface Shared {
  /** The events that one of them has sent. */
  sent: WeakSet<object>;
  /** Where the user's bridge says that the program is. */
  program?: string;
}
const shared: Shared = ((globalThis as { termaxaBridges?: Shared }).termaxaBridges ??= {
  sent: new WeakSet(),
});
if (PROGRAM !== "termaxa") shared.program = PROGRAM;

/** What the gate says. With no decision, the call goes ahead. */
export interface Answer {
  decision?: "ask" | "deny";
  reason?: string;
  context?: string;
  message?: string;
}

/**
 * Sends `payload` to `termaxa hook`, unless the other bridge has dealt with this very `event`.
 * If that fails, the answer is a refusal.
 */
export async function consult(event: object, payload: object): Promise<Answer> {
  if (shared.sent.has(event)) return {};
  shared.sent.add(event);
  try {
    const output = (await runHook(JSON.stringify(payload))).trim();
    return output === "" ? {} : { ...(JSON.parse(output) as Answer) };
  } catch (error: unknown) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return withoutProgram();
    const cause = error instanceof Error ? error.message : String(error);
    const reason = cause.startsWith("[termaxa]")
      ? cause
      : `[termaxa] The gate could not judge this call (${cause}). Ask the user to run \`termaxa doctor\`.`;
    return { decision: "deny", reason };
  }
}

let hasTold: boolean = false;

/** Someone with a state folder relies on the gate. Anyone else merely shares this project. */
function withoutProgram(): Answer {
  const advice = "Install it and run `termaxa init`.";
  if (existsSync(STATE)) {
    if (WIRED !== "everywhere" && !isGated(process.cwd())) return {};
    const reason = `[termaxa] The termaxa program is gone, so nothing may run. ${advice}`;
    return { decision: "deny", reason };
  }
  if (hasTold) return {};
  hasTold = true;
  return { message: `[termaxa] This project uses Termaxa, which is not installed here. ${advice}` };
}

function isGated(start: string): boolean {
  if (existsSync(join(STATE, "link", "retired"))) return false;
  const file = join(STATE, "roster.json");
  const roster = existsSync(file) ? readFileSync(file, "utf8") : "";
  let folder = start;
  while (folder !== homedir() && folder !== dirname(folder)) {
    if (existsSync(join(folder, ".termaxa", "policy.yaml"))) return true;
    if (roster.includes(JSON.stringify(folder))) return true;
    folder = dirname(folder);
  }
  return false;
}

/** On Windows a file with the program's path stands for the link. */
function linkedProgram(): string | undefined {
  if (process.platform !== "win32") return join(STATE, "link", "termaxa");
  const pointer = join(STATE, "link", "program");
  return existsSync(pointer) ? readFileSync(pointer, "utf8") : undefined;
}

function runHook(input: string): Promise<string> {
  return new Promise<string>((resolve, reject) => {
    const known = [linkedProgram(), shared.program];
    const program = known.find((path) => path !== undefined && existsSync(path)) ?? "termaxa";
    const hook = spawn(program, ["hook"], { env: { ...process.env, TERMAXA_WIRED: WIRED } });
    const timer = setTimeout(() => {
      hook.kill("SIGKILL");
      reject(new Error("it did not answer in time"));
    }, TIMEOUT_MS);
    let stdout = "";
    let stderr = "";
    hook.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
    hook.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
    hook.on("error", (error: Error) => {
      clearTimeout(timer);
      reject(error);
    });
    hook.on("close", (status: number | null, signal: string | null) => {
      clearTimeout(timer);
      if (status === 0) resolve(stdout);
      else reject(new Error(stderr.trim() || `it ended with ${status ?? signal}`));
    });
    // A hook that stops reading says why through its status.
    hook.stdin.on("error", () => {}).end(input);
  });
}

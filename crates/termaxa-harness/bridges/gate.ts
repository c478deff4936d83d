import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const PROGRAM: string = "termaxa";
const TIMEOUT_MS: number = 60_000;

/** What the gate says. With no decision, the call goes ahead. */
export interface Answer {
  decision?: "ask" | "deny";
  reason?: string;
  context?: string;
  message?: string;
}

/** Sends one event to `termaxa hook`. If that fails, the answer is a refusal. */
export async function consult(payload: object): Promise<Answer> {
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
  if (existsSync(process.env.TERMAXA_HOME || join(homedir(), ".termaxa"))) {
    const reason = `[termaxa] The termaxa program is gone, so nothing may run. ${advice}`;
    return { decision: "deny", reason };
  }
  if (hasTold) return {};
  hasTold = true;
  return { message: `[termaxa] This project uses Termaxa, which is not installed here. ${advice}` };
}

function runHook(input: string): Promise<string> {
  return new Promise<string>((resolve, reject) => {
    // This file may be shared with a machine that keeps the program elsewhere.
    const hook = spawn(existsSync(PROGRAM) ? PROGRAM : "termaxa", ["hook"]);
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

// A question as the part of an address after `#`, which a browser sends to no server.

import { DEFAULT_PRESET, PRESETS, policyFor, uneditedPreset } from "./presets.js";
import type { Question } from "./protocol.js";

const FIRST_COMMAND = "rm -rf ./scratch";

export function linkTo(question: Question): string {
  const fields = new URLSearchParams({ command: question.command });
  const preset = uneditedPreset(question.policy);
  if (preset === undefined) {
    fields.set("policy", question.policy);
  } else if (preset !== DEFAULT_PRESET) {
    fields.set("preset", preset);
  }
  if (question.shell !== null) {
    fields.set("shell", question.shell);
  }
  const address = new URL(location.href);
  // Chat programs take a star for emphasis, and a last full stop for the end of the sentence.
  address.hash = fields.toString().replaceAll("*", "%2A").replace(/\.$/, "%2E");
  return address.href;
}

export function questionIn(hash: string): Question {
  const fields = new URLSearchParams(hash.slice(1));
  const preset = fields.get("preset") ?? DEFAULT_PRESET;
  return {
    command: fields.get("command") ?? FIRST_COMMAND,
    policy: fields.get("policy") ?? policyFor(PRESETS.has(preset) ? preset : DEFAULT_PRESET),
    shell: fields.get("shell"),
  };
}

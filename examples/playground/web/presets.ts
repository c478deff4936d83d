// The policy's text is the one setting. A preset is its `extends` line.

export const PRESETS: ReadonlyMap<string, string> = new Map([
  ["standard", "Quiet on ordinary work. Asks or refuses where something would be lost."],
  ["unattended", "Never waits for a person. What can be undone runs, and the rest is refused."],
  ["strict", "Allows or refuses. No inline code, and nothing outside the project."],
  ["read-only", "The agent may look, and change nothing."],
]);

export const DEFAULT_PRESET = "standard";

const EXTENDS = /^extends:.*$/m;

export function policyFor(preset: string): string {
  return `version: 1
extends: ${preset}
mode: enforce # or observe

# Your rules go first. Try this one:
rules:
#  - match: "git push origin main"
#    action: allow
`;
}

/** `policy` with another preset beneath the visitor's own rules. */
export function withPreset(policy: string, preset: string): string {
  const line = `extends: ${preset}`;
  return EXTENDS.test(policy) ? policy.replace(EXTENDS, line) : `${line}\n${policy}`;
}

/** The preset whose policy this is, unless it has been edited. */
export function uneditedPreset(policy: string): string | undefined {
  return [...PRESETS.keys()].find((preset) => policyFor(preset) === policy);
}

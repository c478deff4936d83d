// What the page and the judge say to each other. The Rust side is in ../src/answer.rs.

export interface Question {
  command: string;
  policy: string;
  shell: string | null;
}

export type Action = "allow" | "ask" | "deny";

export interface Answer {
  outcome: Outcome;
  reason: string;
  rule_text: string | null;
  steps: Step[];
  tree: FileNode;
  mistakes: Mistake[];
  preset: { name: string; text: string } | null;
}

export interface Outcome {
  decision: Action;
  /** In observe mode, most decisions are only recorded. */
  enforced: boolean;
  decided_by: string;
  rule: string | null;
  instead: string | null;
  floor: boolean;
}

export interface Step {
  text: string;
  depth: number;
  effects: { text: string; action: Action; decider: string }[];
}

export type Mark =
  "read" | "changed" | "created" | "reverted" | "at-risk" | "moved" | "replaced" | "deleted";

export type Keeping = "committed" | "rebuildable" | "only-copy" | "link";

export interface FileNode {
  name: string;
  mark: Mark | null;
  keeping: Keeping | null;
  children: FileNode[] | null;
}

export interface Mistake {
  line: number | null;
  message: string;
  is_fatal: boolean;
}

/** What the page sends its worker. */
export interface Job {
  program: WebAssembly.Module;
  questions: Question[];
}

export type Reply = { answers: Answer[] } | { failure: string };

// Shows the throwaway machine's files, with those marked that the command would touch.

import { find, make } from "./dom.js";
import type { FileNode, Keeping, Mark } from "./protocol.js";

const HOME = ["home", "dev"];
const PROJECT = "proj";

/** In the order in which a summary names them, the worst first. */
const MARKS: ReadonlyMap<Mark, { tag: string; verb: string }> = new Map([
  ["deleted", { tag: "deleted", verb: "delete" }],
  ["replaced", { tag: "overwritten", verb: "overwrite" }],
  ["at-risk", { tag: "at risk", verb: "put at risk" }],
  ["reverted", { tag: "edits lost", verb: "discard any uncommitted edits to" }],
  ["moved", { tag: "moved", verb: "move" }],
  ["changed", { tag: "changed", verb: "change" }],
  ["created", { tag: "new", verb: "create" }],
  ["read", { tag: "read", verb: "read" }],
]);

const KEEPINGS: Record<Keeping, string> = {
  committed: "in git",
  rebuildable: "rebuildable",
  "only-copy": "only copy",
  link: "link",
};

const byName = new Intl.Collator("en", { numeric: true });
const container = find("tree", HTMLElement);

export function showTree(root: FileNode): void {
  const home = HOME.reduce(child, root);
  const project = folderView({ ...child(home, PROJECT), name: `~/${PROJECT}` });
  project.open = true;
  const restOfHome = folderView({ ...withoutPath(home, [PROJECT]), name: "~" });
  const restOfRoot = withoutPath(root, HOME);
  container.replaceChildren(project, restOfHome, folderView({ ...restOfRoot, name: "" }));
}

export function clearTree(): void {
  container.replaceChildren();
}

/** As in "It would delete 12 files. There is no other copy.", or null if no file changes. */
export function summaryOf(root: FileNode): string | null {
  const files = filesIn(root);
  const deeds: string[] = [];
  for (const [mark, { verb }] of MARKS) {
    const count = files.filter((file) => file.mark === mark).length;
    if (count > 0 && mark !== "read") {
      // What is created may be a file or a folder.
      deeds.push(`${verb} ${counted(count, mark === "created" ? "path" : "file")}`);
    }
  }
  if (deeds.length === 0) {
    return null;
  }
  const summary = `It would ${new Intl.ListFormat("en").format(deeds)}.`;
  const taken = files.filter((file) => file.mark === "deleted" || file.mark === "replaced");
  return `${summary} ${describeLoss(taken)}`.trimEnd();
}

function describeLoss(taken: FileNode[]): string {
  const lost = taken.filter((file) => file.keeping === "only-copy").length;
  if (lost > 0) {
    return lost === taken.length
      ? "There is no other copy."
      : `There is no other copy of ${lost} of them.`;
  }
  const kept = taken.filter(
    (file) => file.keeping === "committed" || file.keeping === "rebuildable",
  );
  return kept.length > 0 ? "Git or a build can bring that back." : "";
}

function counted(count: number, noun: string): string {
  return count === 1 ? `1 ${noun}` : `${count} ${noun}s`;
}

function child(folder: FileNode, name: string): FileNode {
  const found = folder.children?.find((node) => node.name === name);
  if (found === undefined) {
    throw new Error(`the project has no ${name}`);
  }
  return found;
}

/** `folder` less what is at `path`, and less the folders that held only that. */
function withoutPath(folder: FileNode, [name, ...below]: string[]): FileNode {
  if (name === undefined) {
    return { ...folder, children: [] };
  }
  const children = (folder.children ?? []).filter((node) => node.name !== name);
  const remains = withoutPath(child(folder, name), below);
  if (remains.children?.length) {
    children.push(remains);
  }
  return { ...folder, children };
}

function filesIn(node: FileNode): FileNode[] {
  return node.children === null ? [node] : node.children.flatMap(filesIn);
}

function hasMark(node: FileNode): boolean {
  return node.mark !== null || (node.children ?? []).some(hasMark);
}

function inOrder(one: FileNode, other: FileNode): number {
  const foldersFirst = Number(one.children === null) - Number(other.children === null);
  return foldersFirst || byName.compare(one.name, other.name);
}

function folderView(folder: FileNode): HTMLDetailsElement {
  const children = (folder.children ?? []).toSorted(inOrder);
  const list = make("ul", "");
  for (const node of children) {
    list.append(make("li", "", node.children === null ? fileView(node) : folderView(node)));
  }
  const summary = make("summary", "row");
  fillRow(summary, `${folder.name}/`, counted(filesIn(folder).length, "file"), folder.mark);
  const details = make("details", "", summary, list);
  details.open = children.some(hasMark);
  return details;
}

function fileView(file: FileNode): HTMLElement {
  const row = make("div", "row");
  fillRow(row, file.name, file.keeping === null ? "" : KEEPINGS[file.keeping], file.mark);
  return row;
}

function fillRow(row: HTMLElement, name: string, note: string, mark: Mark | null): void {
  row.append(make("span", "name", name), " ", make("small", "", note));
  if (mark !== null) {
    row.dataset["mark"] = mark;
    row.append(" ", make("span", "tag", MARKS.get(mark)?.tag ?? mark));
  }
}

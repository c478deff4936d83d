// The only way in which this page makes elements. A string always becomes text, and never markup.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...content);
  return element;
}

export function find<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const element = document.getElementById(id);
  if (!(element instanceof type)) {
    throw new Error(`the page has no #${id}`);
  }
  return element;
}

/** The gate's sentences quote commands in backticks. */
export function withCode(sentence: string): (Node | string)[] {
  const parts = sentence.split("`");
  // The quoted command has backticks of its own, so nothing shows where a quotation ends.
  if (parts.length % 2 === 0) {
    return [sentence];
  }
  return parts.map((part, index) => (index % 2 === 0 ? part : make("code", "", part)));
}

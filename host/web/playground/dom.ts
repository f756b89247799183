type Child = Node | string | false | null | undefined;

/** Makes an element. Strings become text, so nothing that was pasted can become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}

/** An element of `index.html`. */
export function byId<Type extends HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

let hideNotice: ReturnType<typeof setTimeout> | undefined;

/** Shows a message for a while. */
export function notify(message: string): void {
  byId("notice").textContent = message;
  clearTimeout(hideNotice);
  hideNotice = setTimeout(() => byId("notice").replaceChildren(), 6000);
}

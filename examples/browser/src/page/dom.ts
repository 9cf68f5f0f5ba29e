/** The element with this id in index.html. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** A new element. Strings among its children stay text. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Fills a list with `names`, keeping its choice if that is still among them. */
export function setOptions(
  select: HTMLSelectElement,
  names: readonly string[],
  fallback: number = 0,
): void {
  const kept = names.indexOf(select.selectedOptions[0]?.textContent ?? '');
  select.replaceChildren(...names.map((name) => new Option(name)));
  select.selectedIndex = kept >= 0 ? kept : Math.max(fallback, 0);
}

export const svgAddress = (svg: string): string => `data:image/svg+xml,${encodeURIComponent(svg)}`;

export function download(name: string, contents: string | Uint8Array): void {
  const href = URL.createObjectURL(new Blob([contents as BlobPart]));
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

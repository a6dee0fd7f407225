/**
 * Makes an element. Strings become text, never markup. `props` are properties where the element has
 * them, and otherwise attributes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & {class?: string, [attribute: `${string}-${string}`]: unknown}} props
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(props)) {
    if (name in element) Object.assign(element, { [name]: value });
    else setAttribute(element, name, value);
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** An element of the page's frame. @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(event: Event, selector: string) => HTMLElement | null} */
export const closest = ({ target }, selector) =>
  target instanceof Element ? target.closest(selector) : null;

/** Touches the element only if that changes it. @param {Element} element @param {string} name @param {unknown} value */
export function setAttribute(element, name, value) {
  if (value == null) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/** @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets the children, leaving in place those already there, with their focus. @param {Element} parent @param {Element[]} children */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** One of the symbols in index.html. @param {string} name */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.ariaHidden = "true";
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** @type {(label: Child, onclick: (event: MouseEvent) => unknown, style?: string) => HTMLButtonElement} */
export const button = (label, onclick, style = "") =>
  h("button", { type: "button", class: `button ${style}`, onclick }, label);

/** @type {(label: string, href: string, style?: string) => HTMLAnchorElement} */
export const linkButton = (label, href, style = "") => h("a", { class: `button ${style}`, href }, label);

/** An empty or failed state, with what to do next. @type {(symbol: string, title: string, text: string, ...actions: Child[]) => HTMLElement} */
export const notice = (symbol, title, text, ...actions) =>
  h("div", { class: "notice" }, icon(symbol), h("h2", {}, title), h("p", {}, text), h("div", {}, ...actions));

/** Addresses come from feeds, so only the web's are followed. @param {string | null | undefined} url */
export const webAddress = (url) => (url && /^https?:/i.test(url) ? url : "");

/** @type {(url: string, ...children: Child[]) => HTMLElement} */
export const externalLink = (url, ...children) =>
  webAddress(url)
    ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, ...children)
    : h("span", {}, ...children);

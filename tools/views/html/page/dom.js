// Builds elements. Strings become text nodes, so nothing that a user wrote is ever parsed as markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children)
    if (child !== null) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
function button(label, action, attributes = {}) {
  const element = html("button", attributes, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} label @param {[number, string][]} options @param {(value: number) => void} choose */
function menu(label, options, choose) {
  const element =
    html("select", {"aria-label": label}, ...options.map(([value, text]) => html("option", {value}, text)));
  element.addEventListener("change", () => choose(Number(element.value)));
  return element;
}

/**
 * Prose in which `backquotes` mark code.
 * @param {string} text @param {Attributes} attributes
 */
function prose(text, attributes = {}) {
  const pieces = text.split(/`([^`]*)`/);
  return html("p", attributes, ...pieces.map((piece, index) => (index % 2 ? html("code", {}, piece) : piece)));
}

/** @type {WeakMap<Element, () => void>} */
const fitters = new WeakMap();

/**
 * Marks an element whose layout depends on the width that it gets.
 * @template {HTMLElement} T @param {T} element @param {() => void} fit
 */
function fitted(element, fit) {
  fitters.set(element, fit);
  element.dataset.fitted = "";
  return element;
}

/** @param {Element} within */
function fitAll(within) {
  for (const element of within.querySelectorAll("[data-fitted]")) fitters.get(element)?.();
}

/**
 * Binds single keys, whatever has the focus. A button still has Enter, and a menu has Enter, Up and Down.
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by key, in lower case
 * @param {() => boolean} applies
 */
function bindKeys(actions, applies = () => true) {
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey);  // AltGr, which is both, types [ and ]
    if (!Object.hasOwn(actions, key) || isShortcut || !applies()) return;
    event.preventDefault();
    actions[key](event);
  });
}

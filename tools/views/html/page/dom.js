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
 * Lets the mouse and the keyboard choose a row.
 * @param {HTMLElement} row @param {() => void} choose
 */
function makeSelectable(row, choose) {
  row.tabIndex = 0;
  row.addEventListener("click", choose);
  row.addEventListener("keydown", (event) => event.key === "Enter" && choose());
}

/**
 * Prose in which `backquotes` mark code.
 * @param {string} text @param {Attributes} attributes
 */
function prose(text, attributes = {}) {
  const pieces = text.split(/`([^`]*)`/);
  return html("p", attributes, ...pieces.map((piece, index) => (index % 2 ? html("code", {}, piece) : piece)));
}

/**
 * The last cell of a short row runs across the remaining columns.
 * @param {Column[]} columns @param {Child[][]} rows
 */
function table(columns, rows) {
  /** @param {number} index */
  const aligned = (index) => ({class: columns[index]?.numeric ? "number" : ""});
  const body = html("tbody");
  for (const cells of rows) {
    const isRemark = (/** @type {number} */ index) => index === cells.length - 1 && cells.length < columns.length;
    const row = cells.map(
      (cell, index) => html("td", isRemark(index) ? {colspan: columns.length - index} : aligned(index), cell));
    body.append(html("tr", {}, ...row));
  }
  const titles = html("tr", {}, ...columns.map((column, index) => html("th", aligned(index), column.title)));
  const head = columns.some((column) => column.title) ? html("thead", {}, titles) : null;
  return {element: html("div", {class: "table"}, html("table", {}, head, body)), rows: [...body.rows]};
}

/**
 * Binds single keys, whatever has the focus, unless that is a control with its own use for the key.
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by key, in lower case
 * @param {() => boolean} applies
 */
function bindKeys(actions, applies = () => true) {
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isTaken =
      event.target instanceof HTMLSelectElement || (event.target instanceof HTMLButtonElement && key === " ");
    const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey);  // AltGr, which is both, types [ and ]
    if (!Object.hasOwn(actions, key) || isTaken || isShortcut || event.defaultPrevented || !applies()) return;
    event.preventDefault();
    actions[key](event);
  });
}

// Builds elements. Strings only ever become text nodes, so nothing in a save can be markup.

export const byId = (id) => document.getElementById(id);

/** Texts that last through a reload of this tab, unless the browser forbids storage. */
export const kept = (() => {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
})();

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "vars")
      Object.entries(value).forEach(([key, v]) => element.style.setProperty(`--${key}`, v));
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const span = (kind, ...children) => html("span", { class: kind }, children);
export const hint = (...children) => html("p", { class: "hint" }, children);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Replaces an element's children, and keeps the keyboard's place by `data-key`: never on another control. */
export function fill(element, ...children) {
  const focused = element !== document.activeElement && element.contains(document.activeElement);
  const key = document.activeElement?.dataset.key;
  element.replaceChildren(...present(children));
  if (focused) {
    const again = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!again && !element.hasAttribute("tabindex")) element.tabIndex = -1;
    (again || element).focus({ preventScroll: true });
  }
}

/** Scrolls a list until one of its children is in sight. `scrollIntoView` would scroll the whole page too. */
export function reveal(list, child) {
  if (!child) return;
  const [outer, inner] = [list, child].map((element) => element.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
}

/** A button that gives way to whatever `load` gives. */
export function more(label, load) {
  async function expand() {
    const nodes = present([await load()]);
    const first = nodes.find((node) => node.matches?.("a, button") || node.querySelector?.("a, button"));
    button.replaceWith(...nodes);
    (first?.querySelector("a, button") ?? first)?.focus({ preventScroll: true });
  }
  const button = html("button", { class: "more" }, label);
  button.addEventListener("click", expand, { once: true });
  return button;
}

/** Draws a long list fifty items at a time. */
export function gradually(items, draw, start = 0) {
  const end = start + 50;
  const rest = end < items.length && more(`${items.length - end} more`, () => gradually(items, draw, end));
  return [items.slice(start, end).map((item, index) => draw(item, start + index)), rest];
}

// Elements from data. A string child becomes a text node, so users' text never turns into markup.

const present = (value) => value !== null && value !== undefined && value !== false;

export const nodes = (...children) => children.flat(Infinity).filter(present);

function furnish(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!present(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(children));
  return element;
}

/** `h("a.button", {href}, "Open")`. The attributes may be left out; null and false children are dropped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

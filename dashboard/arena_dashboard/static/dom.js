// Strings among the children become text, never markup.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function button(className, label, onClick, ...children) {
  const made = element("button", className, ...(children.length ? children : [label]));
  made.type = "button";
  if (children.length) made.ariaLabel = label;
  made.addEventListener("click", onClick);
  return made;
}

export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

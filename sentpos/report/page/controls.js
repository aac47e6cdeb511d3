// Menus, and lists of buttons that take one Tab however long they are.
function fillMenu(menu, values, chosen, isOffered, label = (value) => value || "none") {
  // Options that are replaced under an open menu would close it.
  if (!menu.length) menu.append(...values.map((value) => make("option", { value })));
  values.forEach((value, index) => Object.assign(menu[index], { text: label(value), disabled: !isOffered(value) }));
  menu.value = chosen;
}

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

// Tab stops at this button of the box, or else at its first.
function setTabStop(box, stop) {
  const buttons = box.querySelectorAll("button");
  for (const button of buttons) button.tabIndex = button === (stop ?? buttons[0]) ? 0 : -1;
}

function moveByArrows(box, onMove) {
  box.tabIndex = -1; // Firefox would stop at a box that scrolls
  box.onkeydown = (event) => {
    const buttons = [...box.querySelectorAll("button")], from = buttons.indexOf(event.target);
    if (!STEPS[event.key] || from < 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    const button = buttons[Math.min(Math.max(from + STEPS[event.key], 0), buttons.length - 1)];
    setTabStop(box, button);
    button.focus();
    onMove?.(button);
  };
}

// Unlike scrollIntoView, this leaves the page where it is. The margin clears a sticky heading.
function scrollWithin(box, first, last = first) {
  const { top, bottom } = box.getBoundingClientRect(), margin = 36;
  const above = first.getBoundingClientRect().top - top - margin;
  if (above < 0 || last.getBoundingClientRect().bottom > bottom) box.scrollTop += above;
}

// Roving tabindex: a table or list is one tab stop, and the arrow keys move between its buttons.

const ARROW_STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function setTabStop(container, tabStop) {
  for (const button of container.querySelectorAll("button")) button.tabIndex = button === tabStop ? 0 : -1;
}

// Replace the children of `container`, and keep the tab stop and the focus on the button with the same id.
function replaceNavigableChildren(container, children) {
  const hadFocus = container.contains(document.activeElement);
  const previousId = container.querySelector("button[tabindex='0']")?.id;
  container.replaceChildren(...children);
  const firstButton = container.querySelector("tbody button") ?? container.querySelector("button");
  const tabStop = (previousId && getElement(previousId)) || firstButton;
  setTabStop(container, tabStop);
  if (hadFocus) tabStop?.focus({ preventScroll: true });
}

function findNextInTable(table, button, key) {
  const cell = button.closest("th, td");
  if (key === "Home" || key === "End") {
    return Array.from(cell.parentElement.querySelectorAll("button")).at(key === "Home" ? 0 : -1);
  }
  const [rowStep, columnStep] = ARROW_STEPS[key];
  let [row, column] = [cell.parentElement.rowIndex + rowStep, cell.cellIndex + columnStep];
  for (; table.rows[row]?.cells[column]; row += rowStep, column += columnStep) {
    const nextButton = table.rows[row].cells[column].querySelector("button");
    if (nextButton) return nextButton;
  }
  // The top-left cell has no button, so the first column leads up to the header row.
  return key === "ArrowUp" ? table.tHead.querySelector("button") : null;
}

function findNextInList(list, button, key) {
  const buttons = Array.from(list.querySelectorAll("button"));
  if (key === "Home" || key === "End") return buttons.at(key === "Home" ? 0 : -1);
  const [rowStep, columnStep] = ARROW_STEPS[key];
  return buttons[buttons.indexOf(button) + rowStep + columnStep];
}

function enableArrowNavigation(container) {
  const findNext = container.tagName === "TABLE" ? findNextInTable : findNextInList;
  container.addEventListener("focusin", ({ target }) => {
    if (target.tagName === "BUTTON") setTabStop(container, target);
  });
  container.addEventListener("keydown", (event) => {
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const isNavigationKey = Object.hasOwn(ARROW_STEPS, event.key) || ["Home", "End"].includes(event.key);
    if (hasModifier || !isNavigationKey || event.target.tagName !== "BUTTON") return;
    event.preventDefault();
    findNext(container, event.target, event.key)?.focus();
  });
}

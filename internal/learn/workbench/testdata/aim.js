// A click is aimed first and made later, and the page may move in between. So a press or a release that is not on the
// element aimed at never reaches the page, and the test aims again. A click that does reach it is never repeated.
(() => {
  let aimedAt = "";
  window.missed = false;

  // aim gives the middle of an element, once that is enabled and uncovered, and no grade is about to move it.
  window.aim = (selector) => {
    const element = document.querySelector(selector);
    element.scrollIntoView({ block: "nearest" });
    const box = element.getBoundingClientRect();
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    const busy = element.disabled || document.querySelector("[data-busy=true]");
    aimedAt = selector;
    window.missed = false;
    return !busy && element.contains(document.elementFromPoint(...middle)) && middle;
  };

  const guard = (event) => {
    if (aimedAt && event.type.startsWith("pointer")) {
      const element = document.querySelector(aimedAt);
      // A completion is taken at the press, and is gone by the release.
      window.missed ||= element ? element.disabled || !element.contains(event.target) : event.type === "pointerdown";
      if (event.type === "pointerup") aimedAt = "";
    }
    // Enter makes a click too, with no count.
    if (!window.missed || (event.type === "click" && !event.detail)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, guard, true);
})();

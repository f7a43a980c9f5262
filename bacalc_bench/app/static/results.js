// Bringing complaints and results into view, on screen and on paper.

const answer = document.getElementById("answer");
const refusal = document.getElementById("refusal");
const result = document.getElementById("result");

function whenRedrawn(part, react) {
  new MutationObserver(react).observe(part, { childList: true });
}

// A refusal of the data comes into view when it is new.
let lastRefusal = "";
whenRedrawn(refusal, () => {
  if (refusal.textContent && refusal.textContent !== lastRefusal) {
    refusal.firstElementChild.scrollIntoView({ block: "center" });
  }
  lastRefusal = refusal.textContent;
});

// So does the end of a run, unless its result is hidden because the form has changed meanwhile.
whenRedrawn(result, () => {
  result.querySelector("iframe")?.addEventListener("load", showReport);
  if (result.firstElementChild?.checkVisibility()) {
    answer.scrollIntoView();
  }
});

function showReport({ target: frame }) {
  const report = frame.contentDocument.documentElement;
  new ResizeObserver(() => (frame.style.height = `${report.offsetHeight + 2}px`)).observe(report);
  // A frame is printed at its height on screen, and cut anywhere. A copy in the page breaks as the report itself does.
  const paper = result.querySelector(".on-paper");
  (paper.shadowRoot ?? paper.attachShadow({ mode: "open" })).replaceChildren(report.cloneNode(true));
}

// A complaint's button leads to the field, and takes the message along.
document.addEventListener("click", ({ target }) => {
  if (target.dataset.goTo) {
    const field = document.getElementById(target.dataset.goTo).closest(".field");
    field.closest("details")?.setAttribute("open", "");
    field.querySelector(".advice").textContent = target.closest(".complaint").querySelector("p").textContent;
    field.querySelector("input, select, textarea").focus({ preventScroll: true });
    field.scrollIntoView({ block: "center" });
  }
});

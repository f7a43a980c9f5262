// The browser's half of the form. It remembers what the user has set, sends all of that at every change, and shows
// what the server makes of it. Names from the user's files enter the page as text, or in HTML that the server has
// escaped.

const form = document.getElementById("form");
const answer = document.getElementById("answer");
const fields = new Map([...form.querySelectorAll(".field")].map((field) => [field.dataset.key, field]));

// The tab's own storage carries them through a reload.
const choices = JSON.parse(sessionStorage.getItem("choices")) ?? { revision: 0, texts: {}, picks: {}, per_column: {} };
// The server's last word on the form, with the user's later changes.
let state = { menus: {}, texts: {}, picks: {}, per_column: {}, files: {} };
// The field whose text has been edited, and not sent yet.
let beingTyped = null;

function markChanged() {
  form.ariaBusy = "true";
  answer.classList.add("stale");
}

function send() {
  markChanged();
  choices.revision += 1;
  sessionStorage.setItem("choices", JSON.stringify(choices));
  Shiny.setInputValue("choices", structuredClone(choices));
}

function choose(part, key, value) {
  choices[part][key] = value;
  state[part][key] = value;
  fields.get(key).querySelector(".advice")?.replaceChildren();
  send();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Redrawing closes an open menu and drops the focus, so a part is redrawn only if its content has changed.
const drawn = new WeakMap();
function redraw(part, content, children) {
  const signature = JSON.stringify(content);
  if (drawn.get(part) !== signature) {
    drawn.set(part, signature);
    part.replaceChildren(...children());
  }
}

// Each item is a value, its label, its heading and its description.
function byHeading(items) {
  return [...Map.groupBy(items, ([, , heading]) => heading)];
}

function options(items) {
  return items.map(([value, label, , description]) => new Option(description ? `${label}: ${description}` : label, value));
}

function fillMenu(field, items) {
  const menu = field.querySelector("select");
  const first = field.dataset.empty ? [["", field.dataset.empty, ""]] : [];
  redraw(menu, items, () =>
    byHeading([...first, ...items]).flatMap(([heading, members]) =>
      heading ? [element("optgroup", { label: heading }, ...options(members))] : options(members),
    ),
  );
  return menu;
}

function chip(label, remove) {
  const button = element("button", { type: "button", ariaLabel: `Remove ${label}`, onclick: remove }, "×");
  return element("li", {}, element("span", {}, label), button);
}

function showMenu(field, key, items) {
  const menu = fillMenu(field, items);
  menu.value = state.texts[key] ?? menu.options[0]?.value;
}

function showPicks(field, key, items) {
  fillMenu(field, items).value = "";
  const picks = state.picks[key] ?? [];
  const labels = new Map(items);
  const keep = (values) => {
    choose("picks", key, values);
    showPicks(field, key, items);
    field.querySelector("select").focus({ preventScroll: true });
  };
  redraw(field.querySelector(".chips"), picks, () => {
    const chips = picks.map((pick) => chip(labels.get(pick) ?? pick, () => keep(picks.filter((one) => one !== pick))));
    const clear = element("button", { type: "button", onclick: () => keep([]) }, "Remove all");
    return picks.length > 1 ? [...chips, element("li", { className: "clear" }, clear)] : chips;
  });
}

function showMenuPerColumn(field, key, items) {
  redraw(field.querySelector(".menus"), items, () =>
    byHeading(items).map(([column, members]) => {
      const menu = element("select", {}, ...options([["", field.dataset.empty], ...members]));
      menu.dataset.column = column;
      return element("label", {}, element("span", {}, column), menu);
    }),
  );
  const chosen = new Map(Object.entries(state.per_column[key] ?? {}));
  for (const menu of field.querySelectorAll("select")) {
    menu.value = chosen.get(menu.dataset.column) ?? "";
  }
}

function showText(field, key) {
  if (field !== beingTyped) {
    field.querySelector(".typed").value = state.texts[key] ?? "";
  }
}

function showFiles(field, key) {
  const names = state.files[key] ?? [];
  const remove = (name) => {
    markChanged();
    Shiny.setInputValue("remove_file", name, { priority: "event" });
  };
  redraw(field.querySelector(".chips"), names, () => names.map((name) => chip(name, () => remove(name))));
}

const SHOW = {
  menu: showMenu,
  picks: showPicks,
  menus: showMenuPerColumn,
  text: showText,
  lines: showText,
  file: showFiles,
  files: showFiles,
};

function isFilledIn(key) {
  const chosenColumns = Object.keys(state.per_column[key] ?? {});
  return [state.texts[key], state.picks[key], state.files[key], chosenColumns].some((value) => value?.length);
}

function showForm(message) {
  if (message.revision !== choices.revision) {
    // The user has gone on since, and the reply to that is on its way.
    return;
  }
  state = message;
  for (const [key, field] of fields) {
    field.hidden = !state.shown.includes(key);
    if (!field.hidden && field.dataset.kind in SHOW) {
      SHOW[field.dataset.kind](field, key, state.menus[field.dataset.menu] ?? []);
      field.querySelector(".more").textContent = state.hints[key] ?? "";
      field.querySelector(".warning").textContent = state.warnings[key] ?? "";
      field.classList.toggle("filled-in", isFilledIn(key));
    }
  }
  for (const id of ["size", "preview"]) {
    redraw(document.getElementById(id), state[id], () => [new Range().createContextualFragment(state[id])]);
  }
  for (const fold of form.querySelectorAll("details")) {
    const labels = fold.querySelectorAll(".filled-in:not([hidden]) > :first-child");
    fold.querySelector(".in-use").textContent = [...labels].map((label) => label.textContent).join(" · ");
    // A choice that was lost must not go unseen.
    fold.open ||= fold.querySelector(".field:not([hidden]) .warning:not(:empty)") !== null;
  }
  answer.hidden = !state.ready;
  answer.classList.toggle("stale", state.stale || beingTyped !== null);
  form.ariaBusy = "false";
}

function finishTyping() {
  if (beingTyped) {
    const field = beingTyped;
    beingTyped = null;
    choose("texts", field.dataset.key, field.querySelector(".typed").value);
  }
}

form.addEventListener("input", ({ target }) => {
  if (target.matches(".typed")) {
    beingTyped = target.closest(".field");
    answer.classList.add("stale");
  }
});
form.addEventListener("focusout", finishTyping);

// In a closed menu, each arrow or letter would choose an item at once, and so add a pick. It opens the menu instead.
form.addEventListener("keydown", (event) => {
  const isMove = /^(Arrow.+|Page.+|Home|End|\S)$/.test(event.key) && !event.ctrlKey && !event.metaKey;
  if (isMove && event.target.matches("[data-kind='picks'] select")) {
    event.target.showPicker();
    event.preventDefault();
  }
});

form.addEventListener("change", ({ target }) => {
  const field = target.closest(".field");
  const { key, kind, menu } = field.dataset;
  if (kind === "menu" || kind === "question") {
    choose("texts", key, target.value);
  } else if (kind === "picks" && target.value) {
    choose("picks", key, [...new Set([...(state.picks[key] ?? []), target.value])]);
    showPicks(field, key, state.menus[menu]);
  } else if (kind === "menus") {
    choose("per_column", key, { ...state.per_column[key], [target.dataset.column]: target.value });
  } else if (target.type === "file" && target.files.length) {
    markChanged();
  } else {
    finishTyping();
  }
});

document.getElementById("run").addEventListener("click", () => {
  if (answer.querySelector("progress")) {
    return;
  }
  document.getElementById("result").replaceChildren();
  form.querySelectorAll(".advice").forEach((advice) => advice.replaceChildren());
  Shiny.setInputValue("run", true, { priority: "event" });
});
document.getElementById("cancel").addEventListener("click", () => {
  Shiny.setInputValue("cancel", true, { priority: "event" });
  // The button is about to go, and the keyboard's place would go with it.
  document.getElementById("run").focus();
});

for (const button of fields.get("question").querySelectorAll("input")) {
  button.checked = button.value === choices.texts.question;
}
Shiny.addCustomMessageHandler("form", showForm);
Shiny.initializedPromise.then(send);

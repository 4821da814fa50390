// What every page does beyond htmx: dialogs, copying, local times, and showing a refusal inside its form.
"use strict";

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open);
  for (const [name, value] of Object.entries(JSON.parse(button.dataset.fill ?? "{}"))) {
    dialog.querySelector("form").elements[name].value = value ?? "";
  }
  dialog.showModal();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-toggle-menu]", (button) => button.closest("aside").classList.toggle("open"));
on("click", "[data-trigger]", (button) => htmx.trigger(button, button.dataset.trigger));
on("click", ".inline .outcome", (outcome) => outcome.replaceChildren());
on("change", "[data-submit]", (select) => select.form.requestSubmit());
on("change", "[data-changes]", (select) => htmx.trigger(select, select.dataset.changes));
on("input", "[data-chooses]", (input) => (input.form.querySelector(`[value="${input.dataset.chooses}"]`).checked = true));

// A code follows its name until someone types in it.
on("input", "[data-names]", (name) => {
  const code = name.form.elements[name.dataset.names];
  if (code.value !== (code.dataset.offered ?? "")) return;
  const plain = name.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  code.value = code.dataset.offered = plain.replace(/[^a-z0-9]+/g, "-").slice(0, 40).replace(/^-|-$/g, "");
});

// The clipboard API is missing over plain HTTP, and this older command is not.
on("click", "[data-copy]", (button) => {
  getSelection().selectAllChildren(button.previousElementSibling);
  button.classList.toggle("copied", document.execCommand("copy"));
  setTimeout(() => button.classList.remove("copied"), 1200);
});

// A dialog that has made something leaves the page behind it out of date.
document.addEventListener("close", (event) => event.target.querySelector("[data-done]") && location.reload(), true);

// A part that refreshes itself would take an open dialog, a refusal or selected text with it.
function isInUse(part) {
  if (!part.matches("[data-live]")) return false;
  const hasSelection = !getSelection().isCollapsed && part.contains(getSelection().anchorNode);
  return hasSelection || Boolean(document.querySelector("dialog[open], form.htmx-request, [data-live] .inline .outcome > *"));
}

document.addEventListener("htmx:confirm", (event) => {
  const { question, elt, issueRequest } = event.detail;
  if (isInUse(elt)) event.preventDefault();
  if (!question) return;
  event.preventDefault();
  const dialog = document.getElementById("confirm");
  dialog.querySelector("[data-question]").textContent = question;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && issueRequest(true);
  dialog.showModal();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isOurs = detail.xhr.getResponseHeader("HX-Reswap");
  if (detail.isError && isOurs) Object.assign(detail, { shouldSwap: true, isError: false });
  if (detail.requestConfig.elt === detail.target && isInUse(detail.target)) detail.shouldSwap = false;
});

for (const type of ["htmx:sendError", "htmx:responseError"]) {
  on(type, "form[hx-post]", (form) => {
    const notice = Object.assign(document.createElement("div"), { className: "notice error" });
    notice.textContent = document.body.dataset.offline;
    form.querySelector(".outcome").replaceChildren(notice);
  });
}

document.addEventListener("htmx:afterSwap", ({ target }) => target.matches(".outcome") && target.scrollIntoView({ block: "nearest" }));

// A log that is followed for days keeps only its end.
on("htmx:afterSettle", ".log pre", (log) => {
  while (log.textContent.length > 1e6 && log.children.length > 2) log.firstElementChild.remove();
});

htmx.onLoad((content) => {
  const language = document.documentElement.lang;
  const locale = navigator.languages.find((one) => one.startsWith(language.slice(0, 2))) ?? language;
  const format = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
  for (const time of content.querySelectorAll("time")) time.textContent = format.format(new Date(time.dateTime));
  for (const input of content.querySelectorAll("[data-zone]")) input.value = format.resolvedOptions().timeZone;
  for (const input of content.querySelectorAll("[data-moment]:not([data-moment=''])")) {
    const moment = new Date(input.dataset.moment);
    input.value = new Date(moment - 60_000 * moment.getTimezoneOffset()).toISOString().slice(0, 16);
  }
  // On a phone, the open tab may lie beyond the edge.
  for (const tab of content.querySelectorAll(".tabs [aria-current]")) tab.parentElement.scrollLeft += tab.getBoundingClientRect().right - innerWidth * 0.7;
  // MLflow's addresses go on after the #, which a browser never sends.
  for (const input of content.querySelectorAll("[data-keep-hash]")) input.value += location.hash;
});

// The form that tries a model. Its image is shown on a canvas, because the pages may load none from a blob: address.
"use strict";

const LONGEST_SIDE = 1200;

// The browser turns a photo upright by its EXIF tag, as the model does, so both count the same pixels.
async function paint(figure, file) {
  const image = file && (await createImageBitmap(file).catch(() => null));
  figure.hidden = !image;
  if (!image) return;
  const [canvas, boxes] = figure.children;
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  Object.assign(canvas, { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  boxes.setAttribute("viewBox", `0 0 ${image.width} ${image.height}`);
  boxes.setAttribute("font-size", (13 * image.width) / (canvas.clientWidth || canvas.width));
  image.close();
  // A long answer was scrolled into view before its image was there.
  figure.closest(".answer")?.scrollTo(0, 0);
}

function offer(player, file) {
  URL.revokeObjectURL(player.src);
  player.hidden = !file;
  if (file) player.src = URL.createObjectURL(file);
  else player.pause();
}

function showChosen(zone) {
  const [file] = zone.querySelector("input").files;
  const name = zone.querySelector("[data-file-name]");
  name.dataset.fileName ||= name.textContent;
  name.textContent = file?.name ?? name.dataset.fileName;
  zone.closest("form").querySelector(".outcome").replaceChildren();
  const shown = zone.firstElementChild;
  (shown.matches("audio, video") ? offer : paint)(shown, file);
}

on("change", "[data-picks]", showChosen);
on("dragleave", "[data-picks]", (zone) => zone.classList.remove("over"));
on("dragover", "[data-picks]", (zone, event) => {
  event.preventDefault();
  zone.classList.add("over");
});
on("drop", "[data-picks]", (zone, event) => {
  event.preventDefault();
  zone.classList.remove("over");
  zone.querySelector("input").files = event.dataTransfer.files;
  showChosen(zone);
});

// The fields still hold their values while this event runs.
on("reset", ".trying", (form) => {
  form.querySelector(".outcome").replaceChildren();
  setTimeout(() => form.querySelectorAll("[data-picks]").forEach(showChosen));
});

// Another file may be chosen while the model works.
let sentFile;
on("htmx:beforeRequest", ".trying", (form) => (sentFile = form.querySelector("[type=file]")?.files[0]));
on("htmx:afterSwap", ".trying .outcome", (outcome) => outcome.querySelectorAll(".shot").forEach((figure) => paint(figure, sentFile)));

// Another version has a form of its own. What was entered moves to the fields of the same columns.
const fieldsOf = (form) => new Map([...form.querySelectorAll("[name^=input-]")].map((field) => [field.labels[0].firstChild.textContent, field]));
let earlierFields = new Map();
on("htmx:beforeRequest", ".trying [name=version]", (select) => (earlierFields = fieldsOf(select.form)));
on("htmx:afterSwap", "form.trying", (form, { target }) => {
  if (target !== form) return;
  for (const [column, field] of fieldsOf(form)) {
    const earlier = earlierFields.get(column);
    if (earlier) field[field.files ? "files" : "value"] = earlier.files ?? earlier.value;
  }
  form.querySelectorAll("[data-picks]").forEach(showChosen);
});

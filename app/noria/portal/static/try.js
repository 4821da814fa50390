// The form that tries a model. Its image is shown on a canvas, because the pages may load none from a blob: address.
"use strict";

const LONGEST_SIDE = 1200;

function fit(shapes, width, height, shownWidth) {
  shapes.setAttribute("viewBox", `0 0 ${width} ${height}`);
  shapes.setAttribute("font-size", (13 * width) / shownWidth);
}

// The browser turns a photo upright by its EXIF tag, as the model does, so both count the same pixels.
async function paint(figure, file) {
  const image = file && (await createImageBitmap(file).catch(() => null));
  figure.hidden = !image;
  if (!image) return;
  const [canvas, boxes] = figure.children;
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  Object.assign(canvas, { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  fit(boxes, image.width, image.height, canvas.clientWidth || canvas.width);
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

const decoded = (base64, type) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], { type });
// Where none is chosen, a capability's example is sent.
const fileOf = (input) => input.files[0] ?? (input.dataset.example && decoded(input.dataset.example));

// Of the shapes that have a time, those nearest to the video's are shown.
function play(figure, file) {
  const [video, shapes] = figure.children;
  const timed = [...shapes.querySelectorAll("[data-time]")];
  const follow = () => {
    const gaps = timed.map((shape) => Math.abs(shape.dataset.time - video.currentTime));
    const nearest = Math.min(0.6, ...gaps);
    timed.forEach((shape, at) => shape.classList.toggle("now", gaps[at] <= nearest));
    if (!video.paused && video.isConnected) requestAnimationFrame(follow);
  };
  video.onplay = video.onseeked = follow;
  video.onloadeddata = () => {
    figure.hidden = false;
    fit(shapes, video.videoWidth, video.videoHeight, video.clientWidth);
    follow();
  };
  offer(video, file);
}

function showChosen(zone) {
  const file = fileOf(zone.querySelector("input"));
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
let sent = [];
on("htmx:beforeRequest", ".trying", (form) => (sent = [...form.querySelectorAll("[type=file]")].map((input) => [input.name, fileOf(input)])));
on("htmx:afterSwap", ".trying .outcome", (outcome) => {
  for (const figure of outcome.querySelectorAll(".shot")) {
    const [, file] = sent.find(([name]) => name === `field:${figure.dataset.of}`) ?? sent[0] ?? [];
    (figure.querySelector("video") ? play : paint)(figure, file);
  }
  for (const player of outcome.querySelectorAll("[data-wav]")) offer(player, decoded(player.dataset.wav, "audio/wav"));
});
on("click", "[data-seek]", (button) => {
  const player = button.form.querySelector(".answer video") ?? button.form.querySelector("audio");
  if (!player?.src) return;
  player.currentTime = button.dataset.seek;
  player.play();
});
document.querySelectorAll("[data-picks]:has([data-example])").forEach(showChosen);

// Another version has a form of its own. What was entered moves to the fields of the same columns.
const fieldsOf = (form) => new Map([...form.querySelectorAll("[name^=input-], [name^=field]")].map((field) => [field.labels[0].firstChild.textContent, field]));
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

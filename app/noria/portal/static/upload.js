// Sends files in pieces. After a break, or when the same files are chosen again, it goes on from what has arrived.
"use strict";

const PIECE_BYTES = 8 << 20;
const MOST_FAILURES = 8;

class Refused extends Error {}

async function call(method, url, body) {
  const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf]").content };
  const answer = await fetch(url, { method, headers, body });
  if (answer.ok) return answer.status === 204 ? null : answer.json();
  if (answer.status >= 500) throw new Error(answer.statusText);
  throw new Refused((await answer.json().catch(() => ({}))).detail ?? answer.statusText);
}

async function sendRest(url, files, show) {
  const there = new Map((await call("GET", url)).files.map((file) => [file.name, file]));
  let sent = 0;
  for (const file of files) {
    const name = file.webkitRelativePath || file.name;
    let { received = 0, complete = false } = there.get(name) ?? {};
    while (!complete) {
      const path = name.split("/").map(encodeURIComponent).join("/");
      const piece = file.slice(received, received + PIECE_BYTES);
      await call("PUT", `${url}/files/${path}?offset=${received}&size=${file.size}`, piece);
      received += piece.size;
      complete = received >= file.size;
      show(sent + received);
    }
    show((sent += file.size));
  }
}

async function send(zone, files) {
  const [progress, status] = [zone.querySelector("progress"), zone.querySelector("[data-status]")];
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const key = JSON.stringify([zone.dataset.uploads, files[0].name, files[0].lastModified, files.length, total]);
  const earlier = localStorage.getItem(key);
  const known = earlier && (await call("GET", `${zone.dataset.uploads}/${earlier}`).catch(() => null));
  const { id } = known || (await call("POST", `${zone.dataset.uploads}?size=${total}&files=${files.length}`));
  localStorage.setItem(key, id);
  Object.assign(progress, { hidden: false, max: total || 1, value: 0 });
  for (let failures = 1; ; failures++) {
    try {
      await sendRest(`${zone.dataset.uploads}/${id}`, files, (bytes) => {
        if (bytes > progress.value) failures = 1;
        progress.value = bytes;
        status.textContent = `${(bytes / 1e6).toFixed(2)} / ${(total / 1e6).toFixed(2)} MB`;
      });
      localStorage.removeItem(key);
      return id;
    } catch (error) {
      if (error instanceof Refused || failures === MOST_FAILURES) throw error;
      status.textContent = zone.dataset.retrying;
      await new Promise((wake) => setTimeout(wake, 1000 * failures));
    }
  }
}

async function take(zone, chosen) {
  const files = [...chosen].filter((file) => !file.webkitRelativePath.includes("/."));
  if (!files.length) return;
  const form = zone.closest("form");
  const name = files[0].webkitRelativePath.split("/")[0] || files[0].name;
  const controls = [...form.querySelectorAll("button:not([type]), input[type=file]")];
  zone.querySelector("[data-file-name]").textContent = name;
  const [upload, isMain] = [zone.querySelector("input[type=hidden]"), !zone.matches(".optional")];
  for (const input of isMain ? form.querySelectorAll("[data-from-file]") : []) input.value ||= name.replace(/(\.tar)?\.\w+(\.gz)?$/, "");
  zone.classList.remove("sent", "broken");
  upload.value = "";
  for (const control of controls) control.disabled = true;
  try {
    upload.value = await send(zone, files);
    zone.classList.add("sent");
    if (isMain) htmx.trigger(form, "uploaded");
  } catch (error) {
    zone.classList.add("broken");
    zone.querySelector("[data-status]").textContent = error instanceof Refused ? error.message : document.body.dataset.offline;
  } finally {
    for (const control of controls) control.disabled = false;
  }
}

for (const zone of document.querySelectorAll(".dropzone")) {
  if (!zone.matches(".optional")) for (const button of zone.closest("form").querySelectorAll("button:not([type])")) button.disabled = true;
  zone.addEventListener("change", async ({ target }) => {
    await take(zone, target.files);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(zone, event.dataTransfer.files);
    });
  }
}

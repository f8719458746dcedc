// The pages are rendered by the server. This script posts their forms, keeps them current, and loads details.
// It inserts only the console's own pages, and writes all other text with textContent.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const content = one("#content");
const signedOut = "You are no longer signed in. Reload the page.";

async function fetchPage(address) {
  const response = await fetch(address, { headers: { "X-Requested-With": "fetch" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { page, ok: response.ok, status: response.status };
}

// Times

const relative = new Intl.RelativeTimeFormat("en");
const exact = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

function describeTime(time) {
  const minutes = Math.round((time - Date.now()) / 60_000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  if (Math.abs(minutes) < 24 * 60) return relative.format(Math.round(minutes / 60), "hour");
  return relative.format(Math.round(minutes / 60 / 24), "day");
}

function showTimes(within = document) {
  for (const element of all("time", within)) {
    const time = new Date(element.dateTime);
    element.title = time.toLocaleString();
    element.textContent = element.closest("[data-exact]") ? exact.format(time) : describeTime(time);
  }
}

// What an action came to

let outcomeTimer;

// showOutcome offers a link, or a reply that was not used, for copying.
function showOutcome({ text, tone, link, unused }) {
  const toast = document.createElement("div");
  toast.className = `toast ${tone}`;
  toast.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (link || unused) {
    const field = document.createElement(link ? "input" : "textarea");
    Object.assign(field, { value: link ?? unused, readOnly: true, ariaLabel: link ? "The link" : "Your reply" });
    field.onfocus = () => field.select();
    toast.append(field);
    setTimeout(() => field.focus());
  }
  if (tone !== "busy") {
    toast.append(Object.assign(document.createElement("button"), { textContent: "Close", className: "quiet small", onclick: () => toast.remove() }));
  }
  one("#outcome").replaceChildren(toast);
  clearTimeout(outcomeTimer);
  if (tone === "good" && !link) outcomeTimer = setTimeout(() => toast.remove(), 8000);
}

// Actions

// The local stack hands a signed-in browser its key for changes in a cookie, which all local ports could read.
// It is kept where the Temporal UI keeps it, so that one sign-in serves both.
function takeKey() {
  const handed = document.cookie.match(/(?:^|; )user0=([^;]+)/);
  if (!handed) return;
  document.cookie = "user0=; path=/; max-age=0";
  const user = JSON.parse(atob(handed[1]));
  localStorage.AuthUser = JSON.stringify({ accessToken: user.AccessToken, name: user.Name, picture: user.Picture });
}

function actionHeaders() {
  const key = JSON.parse(localStorage.AuthUser ?? "{}").accessToken;
  const headers = { "X-Requested-With": "fetch" };
  if (key && !("shared" in document.body.dataset)) headers.Authorization = `Bearer ${key}`;
  return headers;
}

// post shows each line of the answer, and returns the last.
async function post(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const response = await fetch(form.getAttribute("action"), { method: "POST", headers: actionHeaders(), body });
  if (response.status === 401) return { text: signedOut, tone: "bad" };
  if (response.headers.get("Content-Type") === "application/json") return { text: (await response.json()).message, tone: "bad" };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const outcome of lines.map((line) => JSON.parse(line))) {
      if (outcome.tone !== "busy") return outcome;
      showOutcome(outcome);
    }
  }
  throw new Error("the answer was cut off");
}

function questionBefore(form, submitter) {
  const isEmptyReply = submitter?.value === "reply" && form.elements.reply.value.trim() === "";
  return isEmptyReply ? "Send an empty reply?" : form.dataset.confirm;
}

let isActing = false;

async function act(form, submitter) {
  const question = questionBefore(form, submitter);
  if (isActing || (question && !confirm(question))) return;
  isActing = true;
  content.ariaBusy = "true";
  showOutcome({ text: "Working…", tone: "busy" });
  const lost = { text: "The console did not answer, so this may or may not have been done. Reload the page to see.", tone: "bad" };
  const outcome = await post(form, submitter).catch(() => lost);
  if (outcome.go) {
    sessionStorage.outcome = JSON.stringify(outcome);
    sessionStorage.removeItem(selectionKey());
    location.assign(outcome.go);
  } else {
    if (outcome.tone === "warning") outcome.unused = form.elements.reply?.value;
    showOutcome(outcome);
    if (outcome.tone !== "bad") await showEffectOf(form, submitter);
  }
  // The second half of a double click must not land on whatever has moved under the pointer.
  await pause(400);
  isActing = false;
  content.ariaBusy = "false";
}

async function showEffectOf(form, submitter) {
  form.closest(".menu")?.removeAttribute("open");
  const settled = new Set(new FormData(form, submitter).getAll("requests").flatMap(requestsIn));
  const isStillShown = () => all("input[name=requests]").some((field) => requestsIn(field.value).some((request) => settled.has(request)));
  const place = all(".request").indexOf(form);
  forgetFields(form);
  let isLoaded = await refresh({ force: true });
  // The inbox lags by a moment behind what has been settled.
  for (let tries = 1; tries <= 10 && isLoaded && isStillShown(); tries++) {
    await pause(200 * tries);
    isLoaded = await refresh({ force: true });
  }
  // The form takes the focus, and not its button, which a key that is still down would press.
  if (document.activeElement === content) all(".request")[place]?.focus({ preventScroll: true });
}

// requestsIn returns the id and run of each request that a form's field has after its digest.
const requestsIn = (field) => field.match(/\t[^\t]+\t[^\t]+/g);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post" && !("plain" in form.dataset)) {
    event.preventDefault();
    act(form, event.submitter);
  }
});

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.key === "Enter" && field.name === "reply" && (event.ctrlKey || event.metaKey)) {
    field.form.requestSubmit(one("[value=reply]", field.form));
  } else if (event.key === "/" && !field.matches("input, textarea, select") && one("#search")) {
    event.preventDefault();
    one("#search").focus();
  } else if (event.key === "Escape") {
    one(".menu[open]")?.removeAttribute("open");
  }
});

// Live updates

// served has each region's HTML as the server last sent it.
const served = new Map(all("[data-region]").map((region) => [region.id, region.innerHTML]));

// isInUse reports whether a region must not change under its reader. Above all, a request must not take the place of another.
function isInUse(region) {
  const selection = getSelection();
  return one(".request, details[open]", region) || (!selection.isCollapsed && selection.containsNode(region, true));
}

function replaceRegion(region, fresh) {
  const fields = all("input[id], textarea[id]", region);
  const shownBefore = new Set(fields.map((field) => field.id));
  const scrolled = all(".scroll, .last-answer", region).map((box) => [box.scrollLeft, box.scrollTop]);
  const focusable = (within) => all("a[href], button, input, textarea, summary, [tabindex]", within);
  const focused = document.activeElement;
  const focusedAt = focusable(region).indexOf(focused);
  const hadRequests = one(".request", region);

  served.set(region.id, fresh.innerHTML);
  showTimes(fresh);
  region.replaceChildren(...fresh.childNodes);

  for (const { id, value, checked, type } of fields) {
    Object.assign(document.getElementById(id) ?? {}, type === "checkbox" ? { checked } : { value });
  }
  restoreFields();
  // What comes into a list that has been read is unread, so it is not ticked.
  for (const box of all("[data-count]", region)) {
    if (hadRequests && !shownBefore.has(box.id)) setTick(box, false);
  }
  all(".scroll, .last-answer", region).forEach((box, i) => box.scrollTo(...(scrolled[i] ?? [0, 0])));
  if (focusedAt >= 0) {
    // A key that is still down must not press the button of the next request.
    const inPlace = hadRequests || focused.matches("button") ? null : focusable(region)[focusedAt];
    (document.getElementById(focused.id) ?? inPlace ?? content).focus({ preventScroll: true });
  }
  showTicks();
}

let latestRefresh = 0;

const whyNotUpdated = {
  401: signedOut,
  404: "This has been deleted, or its link revoked.",
  410: "This link has expired.",
};

// refresh reports whether the page could be loaded.
async function refresh({ force = false } = {}) {
  const number = ++latestRefresh;
  const { page, ok, status } = await fetchPage(location.href).catch(() => ({}));
  if (number !== latestRefresh) return ok;
  one("#offline").hidden = ok;
  one("#offline").textContent = whyNotUpdated[status] ?? "This page is not being updated. Reload it if that lasts.";
  // A browser gives a stream up when a proxy answers for a console that is away.
  const mayPass = !status || status >= 500;
  if (mayPass) setTimeout(refreshSoon, 5000);
  if (!ok) return false;
  let isStale = false;
  for (const region of all("[data-region]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.innerHTML === served.get(region.id)) continue;
    if (force || !isInUse(region)) replaceRegion(region, fresh);
    else isStale = true;
  }
  one("#stale").hidden = !isStale;
  document.title = page.title;
  listen(page.getElementById("content").dataset.live);
  return true;
}

let stream;
let streamAddress;
let isRefreshDue = false;
let isRefreshing = false;

async function refreshSoon() {
  isRefreshDue = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isRefreshDue) {
    const started = Date.now();
    if (!isActing) {
      isRefreshDue = false;
      await refresh();
    }
    // A page that is slow to make is loaded less often.
    await pause(Math.max(1000, 4 * (Date.now() - started)));
  }
  isRefreshing = false;
}

// listen keeps a stream only for a page that is in sight, since a browser allows a host six connections.
function listen(address) {
  const isWanted = address && !document.hidden;
  if (stream && (!isWanted || address !== streamAddress || stream.readyState === EventSource.CLOSED)) {
    stream.close();
    stream = undefined;
  }
  streamAddress = address;
  if (isWanted && !stream) {
    stream = new EventSource(address);
    stream.onmessage = refreshSoon;
    stream.onerror = () => setTimeout(refreshSoon, 2000);
  }
}

document.addEventListener("visibilitychange", () => listen(streamAddress));
one("#stale").onclick = () => refresh({ force: true });

// What was typed and unticked for a request is kept under its id while other pages are read.
// The browser's own memory of a form goes by position, and would give it to another request.

const fieldKey = (field) => `field ${field.id}`;

function rememberField(field) {
  const value = field.type === "checkbox" ? (field.checked ? "" : "unticked") : field.value;
  if (value) sessionStorage[fieldKey(field)] = value;
  else sessionStorage.removeItem(fieldKey(field));
}

function restoreFields() {
  for (const field of all(".request :is(input, textarea)[id]")) {
    const value = sessionStorage[fieldKey(field)];
    if (value) Object.assign(field, field.type === "checkbox" ? { checked: false } : { value });
  }
}

function forgetFields(form) {
  for (const field of all(":is(input, textarea)[id]:not([type=checkbox])", form)) {
    field.value = "";
    rememberField(field);
  }
}

function setTick(box, isTicked) {
  box.checked = isTicked;
  rememberField(box);
}

// Ticked requests and rows

const requestBoxes = (form) => [...form.elements].filter((box) => box.dataset.count);

const selectionKey = () => `rows of ${one("#redo [name=id]")?.value}`;

// The rows to redo are ranges such as 2,4-9. They are kept while other pages of the batch are read.
function selectedRows() {
  const mostRows = 1_000_000;
  const rows = new Set();
  for (const [, first, last = first] of one("#rows").value.matchAll(/(\d+)(?:\s*-\s*(\d+))?/g)) {
    for (let row = Number(first); row <= Math.min(last, mostRows); row++) rows.add(row);
  }
  return rows;
}

function describeRows(rows) {
  const ranges = [];
  for (const row of [...rows].sort((a, b) => a - b)) {
    if (ranges.at(-1)?.last === row - 1) ranges.at(-1).last = row;
    else ranges.push({ first: row, last: row });
  }
  return ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(",");
}

function tickRows(boxes, isTicked) {
  const rows = selectedRows();
  for (const box of boxes) {
    if (isTicked) rows.add(Number(box.dataset.row));
    else rows.delete(Number(box.dataset.row));
  }
  one("#rows").value = describeRows(rows);
}

function showTicks() {
  for (const form of all(".together")) {
    const ticked = requestBoxes(form).filter((box) => box.checked).reduce((sum, box) => sum + Number(box.dataset.count), 0);
    one("[data-ticks-all]", form).checked = requestBoxes(form).every((box) => box.checked);
    for (const label of all("[data-ticked]", form)) label.textContent = ticked.toLocaleString("en");
  }
  if (!one("#rows")) return;
  sessionStorage[selectionKey()] = one("#rows").value;
  const rows = selectedRows();
  const boxes = all("[data-row]");
  for (const box of boxes) box.checked = rows.has(Number(box.dataset.row));
  if (one("#tick-all")) one("#tick-all").checked = boxes.every((box) => box.checked);
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "tick-all") tickRows(all("[data-row]"), target.checked);
  else if (target.dataset.row) tickRows([target], target.checked);
  else if ("ticksAll" in target.dataset) requestBoxes(target.form).forEach((box) => setTick(box, target.checked));
  else if (target.id && target.closest(".request")) rememberField(target);
  showTicks();
});

// Details that are loaded when they are opened

async function loadDetail(address, into) {
  into.textContent = "Loading…";
  into.dataset.address = address;
  const { page } = await fetchPage(address).catch(() => ({}));
  if (into.dataset.address !== address) return;
  const detail = page?.getElementById("detail");
  detail?.removeAttribute("id");
  into.replaceChildren(detail ?? "This could not be loaded. Reload the page, and try again.");
  showTimes(into);
  if (into.closest(".printed")) one(".long", into)?.scrollTo(0, Number.MAX_SAFE_INTEGER);
}

const showQuote = (within) => one(".quote mark", within)?.scrollIntoView({ block: "center" });

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.source) loadDetail(target.dataset.source, one(".body", target));
}, { capture: true });

document.addEventListener("click", async (event) => {
  const panel = one("#panel");
  const link = event.target.closest("a[data-panel]");
  if (event.target === panel) panel.close();
  if (!event.target.closest(".menu")) one(".menu[open]")?.removeAttribute("open");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  panel.showModal();
  await loadDetail(link.href, one(".body", panel));
  showQuote(panel);
});

// The start

if (!("shared" in document.body.dataset)) takeKey();
if (sessionStorage.outcome) showOutcome(JSON.parse(sessionStorage.outcome));
sessionStorage.removeItem("outcome");
if (one("#rows")) one("#rows").value = sessionStorage[selectionKey()] ?? "";
restoreFields();
showTicks();
showTimes();
showQuote();
setInterval(showTimes, 30_000);
listen(content.dataset.live);

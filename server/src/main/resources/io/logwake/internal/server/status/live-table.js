// Shows the stream that this page is under, with the page's own query string as its filter.
const MOST_SHOWN = 1000;
const address = location.pathname.replace(/\/table$/, "") + location.search;
const state = document.getElementById("state");
const head = document.querySelector("thead");
const body = document.querySelector("tbody");

let columns = [];
let key = [];
// Each distinct row: its values, how many copies the source has, and its lines in the table.
const rows = new Map();
// Whether the rows are those of a commit, and not of half a snapshot or transaction.
let whole = false;
let trouble = "connecting";
let drawing = false;

function count(row, copies, changed) {
  const id = JSON.stringify(key.map(name => row[name]));
  const left = (rows.get(id)?.copies ?? 0) + copies;
  if (left > 0) {
    rows.set(id, {row, copies: left, changed, lines: []});
  } else {
    rows.delete(id);
  }
}

function cell(tag, value) {
  const element = document.createElement(tag);
  element.className = value === null ? "null" : "value";
  element.textContent = value === null ? "NULL" : typeof value === "object" ? JSON.stringify(value) : value;
  return element;
}

function line(entry) {
  const element = document.createElement("tr");
  element.className = entry.changed ? "changed" : "";
  element.append(...columns.map(name => cell("td", entry.row[name])));
  return element;
}

const collator = new Intl.Collator(undefined, {numeric: true});

function compare(left, right) {
  for (const name of key) {
    const [a, b] = [left.row[name], right.row[name]];
    const order = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
    if (order !== 0) {
      return order;
    }
  }
  return 0;
}

// Lines that stay are left in place, so that a selection in them lasts.
function drawRows() {
  const lines = [];
  let total = 0;
  for (const entry of [...rows.values()].sort(compare)) {
    total += entry.copies;
    for (let copy = 0; copy < entry.copies && lines.length < MOST_SHOWN; copy++) {
      lines.push(entry.lines[copy] ??= line(entry));
    }
  }
  const kept = new Set(lines);
  [...body.children].filter(old => !kept.has(old)).forEach(old => old.remove());
  let next = body.firstChild;
  for (const wanted of lines) {
    if (wanted === next) {
      next = next.nextSibling;
    } else {
      body.insertBefore(wanted, next);
    }
  }
  const cut = total > lines.length ? `, of which the first ${MOST_SHOWN.toLocaleString("en")} are shown` : "";
  return `live · ${total.toLocaleString("en")} ${total === 1 ? "row" : "rows"}${cut}`;
}

function draw() {
  if (drawing) {
    return;
  }
  drawing = true;
  setTimeout(() => {
    drawing = false;
    const summary = whole ? drawRows() : "loading";
    state.textContent = trouble || summary;
    state.className = trouble ? "bad" : "good";
  }, 50 + rows.size / 100);
}

function tell(text) {
  trouble = text;
  draw();
}

// An EventSource shows no status, and gives up after any but 200.
async function explainAndRetry() {
  const asking = new AbortController();
  try {
    const response = await fetch(address, {signal: asking.signal});
    if (!response.ok) {
      tell(await response.text());
    }
    if (response.status >= 400 && response.status < 500) {
      return;
    }
  } catch {
    tell("the server cannot be reached");
  } finally {
    asking.abort();
  }
  setTimeout(connect, 5000);
}

function connect() {
  const source = new EventSource(address);
  const on = (event, handle) => source.addEventListener(event, message => {
    handle(JSON.parse(message.data));
    draw();
  });
  on("reset", shape => {
    columns = shape.columns.map(column => column.name);
    key = shape.key.length > 0 ? shape.key : columns;
    rows.clear();
    whole = false;
    trouble = "";
    const names = document.createElement("tr");
    names.append(...columns.map(name => cell("th", name)));
    head.replaceChildren(names);
    body.replaceChildren();
  });
  on("rows", part => {
    part.rows.forEach(row => count(row, 1, false));
    whole = part.last;
  });
  on("transaction", part => {
    for (const change of part.changes) {
      if (change.old) count(change.old, -1, true);
      if (change.row) count(change.row, 1, true);
    }
    whole = part.last;
    trouble = "";
  });
  on("unavailable", notice => tell(notice.reason));
  on("refused", notice => tell(notice.reason));
  source.onopen = () => tell("");
  source.onerror = () => source.readyState === EventSource.CLOSED ? explainAndRetry() : tell("reconnecting");
}

connect();

// Elements and tables. Users' words reach the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
const percent = (share) =>
  share && share < 1e-4 ? "<0.01%" : share.toLocaleString("en", { style: "percent", minimumFractionDigits: 2 });
const count = (value) => value.toLocaleString("en");
const sum = (values) => values.reduce((a, b) => a + b, 0);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const isOnPaper = () => document.body.classList.contains("paper");

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const paragraphs = (sentences) => sentences.map((sentence) => html("p", {}, sentence));

// A table whose first `keys` columns say what a row is. The last of those is a name, and may wrap.
// A screen scrolls a wide table. Paper cannot, so there it goes on in further tables.
function drawTable(box, headings, rows, keys) {
  const cell = (tag, content, column) =>
    html(tag, column < keys ? { class: column === keys - 1 ? "key name" : "key" } : {}, content);
  const head = headings.map((heading, column) => cell("th", html("span", {}, heading), column));
  const body = rows.map((cells) =>
    cells.map((content, column) => (content.tagName === "TD" ? content : cell("td", content, column))));
  const asTable = ([first, ...others]) =>
    html("table", {}, html("thead", {}, html("tr", {}, first)), html("tbody", {}, others.map((cells) => html("tr", {}, cells))));

  const whole = asTable([head, ...body]), scrolled = box.firstChild?.scrollLeft ?? 0;
  box.replaceChildren(html("div", { class: "scroll", tabindex: 0 }, whole));
  box.firstChild.scrollLeft = scrolled;
  if (whole.offsetHeight > box.firstChild.clientHeight + 1) box.append(html("p", { class: "hint" }, "Scroll the table down for more rows."));
  if (whole.offsetWidth <= box.clientWidth) return;
  if (!isOnPaper()) return box.append(html("p", { class: "hint" }, "Scroll the table sideways for more columns."));

  const widths = head.map((each) => each.getBoundingClientRect().width);
  const room = box.clientWidth - sum(widths.slice(0, keys)), starts = [keys];
  for (let column = keys + 1; column < widths.length; column++)
    if (sum(widths.slice(starts.at(-1), column + 1)) > room) starts.push(column);
  const part = (start, place) => (cells) =>
    [...cells.slice(0, keys), ...cells.slice(start, starts[place + 1])].map((each) => each.cloneNode(true));
  box.replaceChildren(...starts.map((start, place) => asTable([head, ...body].map(part(start, place)))));
}

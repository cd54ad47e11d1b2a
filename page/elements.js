// Elements and tables. Names come from strangers' models, so text only ever becomes text nodes.

const ROWS_AT_ONCE = 25;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child !== null));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A column is a heading, a class or a function that gives one, and a function that gives the text.
// Only the rows in view become elements, which keeps a large model's page quick.
function searchableTable(items, columns) {
  const rows = items.map((item) => {
    const cells = columns.map(([, , textOf]) => String(textOf(item) ?? ""));
    return { item, cells, text: cells.join("\n").toLowerCase() };
  });
  const styleOf = (column, item) => (typeof column[1] === "string" ? column[1] : column[1](item));
  const body = html("tbody");
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
  const count = html("span", { class: "faint count" });
  const more = html("button", {}, "Show more");
  let limit = ROWS_AT_ONCE;

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
    const rowOf = ({ item, cells }) =>
      html("tr", {}, cells.map((text, i) => html("td", { class: styleOf(columns[i], item) }, text)));
    body.replaceChildren(...found.slice(0, limit).map(rowOf));
    count.textContent = `${found.length} of ${rows.length}`;
    more.hidden = found.length <= limit;
  }

  search.addEventListener("input", show);
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  show();
  const headings = columns.map(([name, style]) => html("th", { class: style === "number" ? style : "" }, name));
  return [search, count, html("table", {}, html("thead", {}, html("tr", {}, headings)), body), more];
}

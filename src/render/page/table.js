// A sortable, searchable table. A row's children stay beneath it.

class Table {
  static MAX_ROWS = 500;

  constructor(table, { picks = true } = {}) {
    Object.assign(this, { table, picks, search: "" });
  }

  // A column is {title, key, format}. The first holds the name. Columns with no value are left out.
  show(columns, rows, sortKey) {
    const all = rows.flatMap((row) => [row, ...(row.children ?? [])]);
    this.columns = columns.filter(({ key }, i) => !i || all.some((row) => row[key] !== null));
    Object.assign(this, { rows, sortKey, descending: true });
    this.table.replaceChildren();
    const header = this.table.createTHead().insertRow();
    for (const column of this.columns) {
      Table.addCell(header, "th", column).append(button(column.title, () => this.sortBy(column)));
    }
    this.table.createTBody();
    this.draw();
  }

  static addCell(line, tag, column) {
    const cell = line.appendChild(element(tag, "", column.className));
    cell.dataset.key = column.key;
    return cell;
  }

  sortBy(column) {
    this.descending = this.sortKey === column.key ? !this.descending : column.className !== "text";
    this.sortKey = column.key;
    this.draw();
  }

  sorted(rows) {
    if (!this.sortKey) return rows;
    const isText = this.columns.find(({ key }) => key === this.sortKey)?.className === "text";
    const order = (a, b) => (isText ? (a ?? "").localeCompare(b ?? "") : (a ?? 0) - (b ?? 0));
    return [...rows].sort((a, b) => order(a[this.sortKey], b[this.sortKey]) * (this.descending ? -1 : 1));
  }

  line(row, className) {
    const line = element("tr", "", className);
    for (const column of this.columns) {
      Table.addCell(line, "td", column).append(row[column.key] === null ? "" : column.format(row[column.key], row));
    }
    return this.picks ? picking.attach(line, row) : line;
  }

  draw() {
    const texts = this.columns.filter((column) => column.className === "text");
    const matches = (row) => texts.some(({ key }) => visible(row[key] ?? "").toLowerCase().includes(this.search));
    const shown = this.sorted(this.rows).flatMap((row) => {
      const children = this.sorted(row.children ?? []).filter((child) => matches(row) || matches(child));
      return matches(row) || children.length ? [[row, ""], ...children.map((child) => [child, "child"])] : [];
    });
    this.table.tBodies[0].replaceChildren(...shown.slice(0, Table.MAX_ROWS).map((pair) => this.line(...pair)));
    this.table.querySelectorAll("th").forEach((cell, i) => {
      cell.ariaSort = null;
      if (this.columns[i].key === this.sortKey) cell.ariaSort = this.descending ? "descending" : "ascending";
    });
    const hidden = shown.length - Table.MAX_ROWS;
    this.table.deleteCaption();
    if (hidden > 0) this.table.createCaption().textContent = `${count(hidden)} more; sort or search to reach them.`;
    if (!shown.length && this.search) this.table.createCaption().textContent = "No row matches.";
  }

  // Scrolls the table, and not the page, to its first marked row.
  revealMarked() {
    const [row, box] = [this.table.querySelector(".marked"), this.table.parentElement];
    if (!row || box.contains(document.activeElement)) return;
    box.scrollTop = row.offsetTop - 2 * row.offsetHeight;
  }
}

function bar(share, kind) {
  const made = element("span", "", `bar ${kind}`);
  made.style.width = `${clamp(share ?? 0, 0, 100)}%`;
  return made;
}

function shareCell(value, row) {
  const cell = element("span", percent(value));
  cell.appendChild(element("span", "", "track")).append(bar(value, row.inDelegate ? "delegate" : "kernel"));
  return cell;
}

const formats = {
  text: visible,
  count,
  decibels,
  duration,
  percent,
  rate: (value) => (value < 99.95 ? value.toPrecision(3) : rate(value)),
  durationChange: (us) => signed(us, duration),
  percentChange: (value) => signed(value, percent),
  bar: shareCell,
};

// The columns come with the data. `special` has formats by key. A heading such as "p50" stays small.
const columnsOf = (described, special = {}) =>
  described.map(({ key, heading, format }) => ({
    key,
    title: heading.replace(/^[a-z](?!\d)/, (letter) => letter.toUpperCase()),
    format: special[key] ?? formats[format],
    className: format === "text" ? "text" : "",
  }));

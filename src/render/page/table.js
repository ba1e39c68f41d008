// A sortable, searchable table. A row's children stay beneath it.

class Table {
  static MAX_ROWS = 500;

  // A column is {title, key, format}. The first holds the name.
  constructor(table, columns, sortKey) {
    Object.assign(this, { table, columns, sortKey, descending: true, rows: [], search: "" });
    const header = table.createTHead().insertRow();
    for (const column of columns) {
      const button = element("button", column.title);
      button.addEventListener("click", () => {
        this.descending = this.sortKey === column.key ? !this.descending : column !== columns[0];
        this.sortKey = column.key;
        this.draw();
      });
      header.appendChild(element("th")).append(button);
    }
    table.createTBody();
  }

  show(rows) {
    this.rows = rows;
    this.draw();
  }

  sorted(rows) {
    if (!this.sortKey) return rows;
    const order = (a, b) => (typeof a === "string" ? a.localeCompare(b) : (a ?? 0) - (b ?? 0));
    return [...rows].sort((a, b) => order(a[this.sortKey], b[this.sortKey]) * (this.descending ? -1 : 1));
  }

  line(row, className) {
    const line = element("tr", "", className);
    for (const { key, format } of this.columns) line.insertCell().append(format(row[key], row));
    return line;
  }

  draw() {
    const matches = (row) => visible(row[this.columns[0].key]).toLowerCase().includes(this.search);
    const shown = this.sorted(this.rows).flatMap((row) => {
      const children = this.sorted(row.children ?? []).filter((child) => matches(row) || matches(child));
      return matches(row) || children.length ? [[row, ""], ...children.map((child) => [child, "child"])] : [];
    });
    this.table.tBodies[0].replaceChildren(...shown.slice(0, Table.MAX_ROWS).map((pair) => this.line(...pair)));
    this.table.querySelectorAll("th").forEach((cell, i) => {
      cell.ariaSort = this.columns[i].key !== this.sortKey ? null : this.descending ? "descending" : "ascending";
    });
    const hidden = shown.length - Table.MAX_ROWS;
    this.table.deleteCaption();
    if (hidden > 0) this.table.createCaption().textContent = `${count(hidden)} more; sort or search to reach them.`;
    if (!shown.length && this.search) this.table.createCaption().textContent = "No operator matches.";
  }
}

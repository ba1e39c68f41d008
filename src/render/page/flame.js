// The spans of one run on a time axis, with zoom and pan. Times are in nanoseconds.

class FlameChart {
  static ROW = 22;
  static AXIS = 20;
  static MAX_DEPTH = 200;
  // By etf_role, in src/runs/span_tree.h.
  static OPERATOR_CALL = 3;
  static DELEGATE_EVENT = 8;
  static COLOURS = [
    "framework", "framework", "framework", "framework", "delegate",
    "framework", "kernel", "kernel", "delegate",
  ];

  constructor(canvas, detail, range) {
    Object.assign(this, { canvas, detail, range, spans: [], search: "", length: 1, from: 0, to: 1 });
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      this.drag = { x: event.clientX, from: this.from, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => {
      if (this.drag && !this.drag.moved) this.focusOn(this.spanAt(event));
      this.drag = null;
    });
    onKeys(canvas, {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.view(0, this.length),
      ArrowLeft: () => this.pan(-0.2),
      ArrowRight: () => this.pan(0.2),
      n: () => this.step(1),
      p: () => this.step(-1),
      Enter: () => this.focusOn(this.marked),
    });
  }

  show(run, names) {
    const flat = run.spans ?? [0, run.us * 1000, 0, -1, -1, 0, -1];
    const shown = names.map(visible);
    this.spans = [];
    for (let i = 0; i < flat.length; i += 7) {
      const [start, length, depth, title, path, role, index] = flat.slice(i, i + 7);
      const [operator, module, instruction] = [names[title], names[path], index < 0 ? null : index];
      const name = (module && role !== FlameChart.OPERATOR_CALL ? `${shown[path]}: ` : "") + (shown[title] ?? "the whole run");
      const kind = role === FlameChart.DELEGATE_EVENT ? "inner" : "";
      this.spans.push({ start, length, depth, name, role, instruction, operator, module, kind });
    }
    this.spans.sort((a, b) => a.start - b.start || a.depth - b.depth);
    this.length = this.spans.reduce((most, span) => Math.max(most, span.start + span.length), 1);
    this.depth = Math.min(this.spans.reduce((most, span) => Math.max(most, span.depth), 0), FlameChart.MAX_DEPTH);
    this.marked = null;
    this.detail.textContent = "";
    this.view(0, this.length);
  }

  view(from, width) {
    width = clamp(width, 1, this.length);
    this.from = clamp(from, 0, this.length - width);
    this.to = this.from + width;
    this.range.textContent = `Showing ${duration(width / 1000)} from ${duration(this.from / 1000)}.`;
    this.draw();
  }

  zoom(factor, at = 0.5) {
    const width = this.to - this.from;
    this.view(this.from + at * width * (1 - factor), width * factor);
  }

  pan(share) {
    this.view(this.from + share * (this.to - this.from), this.to - this.from);
  }

  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), event.offsetX / this.canvas.clientWidth);
  }

  onMove(event) {
    if (!this.drag) return this.mark(this.spanAt(event));
    const moved = event.clientX - this.drag.x;
    const width = this.to - this.from;
    this.drag.moved ||= Math.abs(moved) > 3;
    this.view(this.drag.from - (moved / this.canvas.clientWidth) * width, width);
  }

  spanAt({ offsetX, offsetY }) {
    const perPixel = (this.to - this.from) / this.canvas.clientWidth;
    const time = this.from + offsetX * perPixel;
    const depth = Math.floor((offsetY - FlameChart.AXIS) / FlameChart.ROW);
    return this.spans.findLast(
      (span) => span.depth === depth && span.start <= time && time <= span.start + span.length + perPixel,
    );
  }

  step(by) {
    const span = this.spans[clamp(this.spans.indexOf(this.marked) + by, 0, this.spans.length - 1)];
    if (span.start > this.to || span.start + span.length < this.from) this.view(span.start, this.to - this.from);
    this.mark(span);
  }

  mark(span) {
    if (!span || span === this.marked) return;
    this.marked = span;
    const where = span.instruction === null ? "" : `, instruction ${span.instruction}`;
    const share = percent((100 * span.length) / this.length);
    this.detail.textContent = `${span.name}${where}: ${duration(span.length / 1000)}, ${share} of the run`;
    this.draw();
  }

  focusOn(span) {
    if (!span) return;
    this.mark(span);
    picking.pick(span.depth ? span : null);
    this.view(span.start - 0.05 * span.length, 1.1 * span.length);
  }

  drawAxis(pen, width, colour, scale) {
    for (const ns of ticks(this.from, this.to, width / 120)) {
      const x = Math.round((ns - this.from) * scale);
      pen.fillStyle = colour("line");
      pen.fillRect(x, 0, 1, this.canvas.clientHeight);
      pen.fillStyle = colour("quiet");
      const label = this.from ? `+${duration((ns - this.from) / 1000)}` : duration(ns / 1000);
      pen.fillText(label, x + 4, 8);
    }
  }

  draw() {
    const { ROW, AXIS, COLOURS } = FlameChart;
    const { pen, width, colour } = prepareCanvas(this.canvas, AXIS + ROW * (this.depth + 1));
    const scale = width / (this.to - this.from);
    const [fills, picked] = [COLOURS.map(colour), colour("picked")];
    const inks = COLOURS.map((name) => colour(name === "framework" ? "text" : "on-colour"));
    this.drawAxis(pen, width, colour, scale);
    // Spans that fall on a pixel that is already painted are passed over.
    const painted = [];
    for (const span of this.spans) {
      const left = Math.max((span.start - this.from) * scale, 0);
      const right = Math.min((span.start + span.length - this.from) * scale, width);
      const isPicked = picking.holds(span);
      if (right < 0 || left > width || (right < painted[span.depth] && span !== this.marked && !isPicked)) continue;
      const [y, size] = [AXIS + ROW * span.depth, Math.max(right - left - 0.5, 0.75)];
      painted[span.depth] = left + size;
      pen.globalAlpha = span.name.toLowerCase().includes(this.search) ? 1 : 0.2;
      pen.fillStyle = isPicked ? picked : fills[span.role];
      pen.fillRect(left, y, size, ROW - 2);
      if (span === this.marked) {
        pen.strokeStyle = colour("text");
        pen.strokeRect(left + 0.5, y + 0.5, size, ROW - 3);
      }
      if (size < 30) continue;
      pen.save();
      pen.beginPath();
      pen.rect(left, y, size - 3, ROW);
      pen.clip();
      pen.fillStyle = isPicked ? colour("on-picked") : inks[span.role];
      pen.fillText(span.name.slice(0, 200), left + 4, y + ROW / 2 - 1);
      pen.restore();
    }
  }
}

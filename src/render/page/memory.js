// The bytes that are live at each instruction, under the size of the planned arenas.

class MemoryPlot {
  static HEIGHT = 190;
  static MARGIN = { left: 64, right: 12, top: 18, bottom: 24 };

  constructor(svg, detail, remark) {
    Object.assign(this, { svg, detail, remark, steps: [], at: 0 });
    const under = (event) => Math.floor((event.offsetX - MemoryPlot.MARGIN.left) / this.stepWidth);
    const pick = () => picking.pick(this.steps[this.at]);
    svg.addEventListener("pointermove", (event) => this.moveTo(under(event)));
    svg.addEventListener("click", (event) => {
      this.moveTo(under(event));
      pick();
    });
    onKeys(svg, { ArrowLeft: () => this.moveTo(this.at - 1), ArrowRight: () => this.moveTo(this.at + 1), Enter: pick });
  }

  show(method, steps) {
    Object.assign(this, { method, steps });
    this.draw();
    if (!steps.length) return;
    const remarks = [
      `The arenas take ${size(method.planned_bytes)}, and at the peak ${size(method.peak_bytes)} of them hold tensors that are still needed.`,
      method.weight_bytes > 0 && `Kernels' weights take ${size(method.weight_bytes)} more.`,
      method.delegate_bytes > 0 && `Delegates store ${size(method.delegate_bytes)}; what they allocate is not shown.`,
    ];
    this.remark.textContent = remarks.filter(Boolean).join(" ");
    this.moveTo(Math.max(steps.findIndex((step) => step.instruction === method.peak_instruction), 0));
  }

  moveTo(index) {
    this.at = clamp(index, 0, this.steps.length - 1);
    const step = this.steps[this.at];
    const peak = step.instruction === this.method.peak_instruction ? ", the peak" : "";
    this.svg.ariaValueNow = step.instruction;
    this.svg.ariaValueText = this.detail.textContent = `${size(step.live_bytes)} live${peak}: ${placeOf({ ...step, source: null })}`;
    this.cursor.setAttribute("x", MemoryPlot.MARGIN.left + (this.at + 0.5) * this.stepWidth);
  }

  draw() {
    const { HEIGHT, MARGIN } = MemoryPlot;
    const { svg, steps, method } = this;
    svg.replaceChildren();
    if (!steps.length) return;
    svg.style.height = `${HEIGHT}px`;
    const [right, bottom] = [svg.clientWidth - MARGIN.right, HEIGHT - MARGIN.bottom];
    const top = Math.max(method.planned_bytes, method.peak_bytes, 1);
    this.stepWidth = (right - MARGIN.left) / steps.length;
    const x = (index) => (MARGIN.left + index * this.stepWidth).toFixed(2);
    const y = (bytes) => bottom - (bytes / top) * (bottom - MARGIN.top);
    const unit = 1024 ** Math.floor(Math.log2(top) / 10);
    for (const bytes of ticks(0, top / unit, 4).map((mark) => mark * unit)) {
      shape(svg, "path", { class: "grid", d: `M${MARGIN.left},${y(bytes)}H${right}` });
      shape(svg, "text", { class: "end", x: MARGIN.left - 8, y: y(bytes) }, size(bytes));
    }
    for (const index of ticks(0, steps.length - 1, right / 110).filter(Number.isInteger)) {
      shape(svg, "text", { class: "middle", x: x(index + 0.5), y: HEIGHT - 10 }, count(steps[index].instruction));
    }
    const outline = (height) => `M${x(0)},${bottom}${steps.map((step, i) => `V${y(height(step)).toFixed(1)}H${x(i + 1)}`).join("")}V${bottom}Z`;
    shape(svg, "path", { class: "live", d: outline((step) => step.live_bytes) });
    if (steps.some(picking.holds)) shape(svg, "path", { class: "live marked", d: outline((step) => (picking.holds(step) ? step.live_bytes : 0)) });
    shape(svg, "path", { class: "roof", d: `M${MARGIN.left},${y(method.planned_bytes)}H${right}` });
    shape(svg, "text", { class: "roof-name end", x: right, y: y(method.planned_bytes) - 9 }, `planned: ${size(method.planned_bytes)}`);
    this.cursor = shape(svg, "rect", { class: "cursor", x: x(this.at + 0.5), y: MARGIN.top, width: 1, height: bottom - MARGIN.top });
  }
}

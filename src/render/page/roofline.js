// Each operator's rate against its work a byte, under the machine's peaks. Both axes are logarithmic.

class Roofline {
  static HEIGHT = 300;
  static MARGIN = { left: 52, right: 12, top: 22, bottom: 38 };
  static MAX_DOTS = 300;

  constructor(svg, detail, remark) {
    Object.assign(this, { svg, detail, remark, dots: [] });
  }

  static dotsOf(instructions) {
    const hasRate = (row) => row.gflop_per_s > 0 && row.flops_per_byte > 0;
    const rows = instructions.flatMap((row) => (row.children.length ? row.children : [row])).filter(hasRate);
    return rows.sort((a, b) => b.per_run_us - a.per_run_us).slice(0, Roofline.MAX_DOTS);
  }

  show(dots, summary) {
    Object.assign(this, { dots, compute: summary.peak_gflop_per_s, bandwidth: summary.peak_gb_per_s });
    const roof = this.compute || this.bandwidth
      ? "Under the slope, reading memory sets the limit, and under the flat part, arithmetic. Data in a cache, or a narrower type, can pass the roof."
      : "For the roof, record with `etfast run --peaks`, or pass `--peak-gflops` and `--peak-bandwidth`.";
    this.remark.replaceChildren(...withCode(`A dot is an operator, and its area its time. ${roof}`));
    this.describe(dots[0]);
    this.draw();
  }

  describe(dot) {
    if (!dot) return;
    const bound = dot.bound ? `, bound by ${dot.bound}` : "";
    const hasPeak = dot.peak_percent !== null && (this.compute || this.bandwidth);
    const which = dot.bound === "memory" ? " for that much data" : "";
    const peak = hasPeak ? ` at ${dot.peak_percent.toFixed(0)}% of the peak${which}` : "";
    this.detail.textContent = `${placeOf({ ...dot, source: null })}: ${rate(dot.gflop_per_s)} GFLOP/s, ${rate(dot.flops_per_byte)} flops a byte${bound}${peak}`;
  }

  // Layers of one shape lie on each other.
  revealMarked() {
    const marked = [...this.svg.querySelectorAll(".marked")];
    if (marked.includes(document.activeElement)) return;
    this.svg.append(...marked);
    this.describe(marked[0]?.item);
  }

  // The range has some room at both ends.
  static axis(values, from, to) {
    const logs = values.filter((value) => value > 0 && value < Infinity).map(Math.log10);
    const [low, high] = [Math.min(...logs) - 0.35, Math.max(...logs) + 0.35];
    const marks = [];
    for (let power = Math.floor(low); power < high; power++) {
      marks.push(...(high - low > 2.5 ? [1] : [1, 2, 5]).map((factor) => factor * 10 ** power));
    }
    const at = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
    return Object.assign(at, { least: 10 ** low, most: 10 ** high, marks: marks.filter((mark) => mark >= 10 ** low && mark <= 10 ** high) });
  }

  drawRoof(x, y) {
    const { svg, compute, bandwidth } = this;
    const first = bandwidth ? Math.max(x.least, y.least / bandwidth) : x.least;
    const knee = bandwidth ? clamp((compute || y.most) / bandwidth, first, x.most) : first;
    const line = (x1, y1, x2, y2) => shape(svg, "path", { class: "roof", d: `M${x(x1)},${y(y1)}L${x(x2)},${y(y2)}` });
    if (bandwidth) {
      line(first, first * bandwidth, knee, knee * bandwidth);
      const middle = Math.sqrt(first * knee);
      shape(svg, "text", { class: "roof-name end", x: x(middle) - 8, y: y(middle * bandwidth) - 8 }, `${rate(bandwidth)} GB/s`);
    }
    if (compute) {
      line(knee, compute, x.most, compute);
      shape(svg, "text", { class: "roof-name end", x: x(x.most), y: y(compute) - 9 }, `${rate(compute)} GFLOP/s`);
    }
  }

  draw() {
    const { HEIGHT, MARGIN } = Roofline;
    const { svg, dots, compute, bandwidth } = this;
    svg.replaceChildren();
    if (!dots.length) return;
    svg.style.height = `${HEIGHT}px`;
    const [right, bottom] = [svg.clientWidth - MARGIN.right, HEIGHT - MARGIN.bottom];
    const x = Roofline.axis([...dots.map((dot) => dot.flops_per_byte), compute / bandwidth], MARGIN.left, right);
    const y = Roofline.axis([...dots.map((dot) => dot.gflop_per_s), compute], bottom, MARGIN.top);
    for (const mark of x.marks) {
      shape(svg, "path", { class: "grid", d: `M${x(mark)},${MARGIN.top}V${bottom}` });
      shape(svg, "text", { class: "middle", x: x(mark), y: bottom + 12 }, rate(mark));
    }
    for (const mark of y.marks) {
      shape(svg, "path", { class: "grid", d: `M${MARGIN.left},${y(mark)}H${right}` });
      shape(svg, "text", { class: "end", x: MARGIN.left - 8, y: y(mark) }, rate(mark));
    }
    shape(svg, "text", { x: 0, y: 8 }, "GFLOP/s");
    shape(svg, "text", { class: "middle", x: (MARGIN.left + right) / 2, y: HEIGHT - 8 }, "flops a byte");
    this.drawRoof(x, y);
    for (const dot of dots) {
      const radius = Math.max(13 * Math.sqrt(dot.per_run_us / (dots[0].per_run_us || 1)), 3);
      const attributes = { class: dot.inDelegate ? "delegate" : "kernel", cx: x(dot.flops_per_byte), cy: y(dot.gflop_per_s), r: radius };
      const circle = picking.attach(shape(svg, "circle", { ...attributes, role: "button", "aria-label": placeOf(dot) }), dot);
      for (const event of ["pointerenter", "focus"]) circle.addEventListener(event, () => this.describe(dot));
    }
    this.revealMarked();
  }
}

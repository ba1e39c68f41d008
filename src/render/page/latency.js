// One dot a run. Picking a dot picks the run.

class LatencyPlot {
  static HEIGHT = 170;
  static MARGIN = { left: 64, right: 14, top: 10, bottom: 24 };

  constructor(canvas, onPick) {
    Object.assign(this, { canvas, onPick, runs: [], picked: 0 });
    canvas.addEventListener("click", (event) => this.pick(this.nearest(event.offsetX, event.offsetY)));
    const move = (by) => () => this.pick(this.picked + by);
    onKeys(canvas, {
      ArrowLeft: move(-1),
      ArrowRight: move(1),
      PageUp: move(-10),
      PageDown: move(10),
      Home: move(-Infinity),
      End: move(Infinity),
    });
  }

  // Starts on a typical run that has a flame chart.
  show(runs) {
    this.runs = runs;
    const charted = runs.filter((run) => run.spans).sort((a, b) => a.us - b.us);
    const detailed = runs.filter((run) => run.detailed).sort((a, b) => a.us - b.us);
    const median = detailed[detailed.length >> 1]?.us;
    this.pick(runs.indexOf(charted.find((run) => run.us >= median) ?? charted.at(-1)));
  }

  pickSlowest() {
    const charted = this.runs.filter((run) => run.spans);
    const slowest = (charted.length ? charted : this.runs).reduce((a, b) => (b.us > a.us ? b : a));
    this.pick(this.runs.indexOf(slowest));
  }

  pick(index) {
    if (!this.runs.length) return;
    this.picked = clamp(index, 0, this.runs.length - 1);
    const run = this.runs[this.picked];
    this.canvas.ariaValueMin = this.runs[0].run;
    this.canvas.ariaValueMax = this.runs.at(-1).run;
    this.canvas.ariaValueNow = run.run;
    this.canvas.ariaValueText = `run ${run.run}, ${duration(run.us)}`;
    this.draw();
    this.onPick(run);
  }

  nearest(x, y) {
    const distance = (run) => Math.hypot(this.x(run.run) - x, (this.y(run.us) - y) / 3);
    return this.runs.reduce((best, run, i) => (distance(run) < distance(this.runs[best]) ? i : best), 0);
  }

  // The clock and the temperature each have their own scale, from 0 to their largest value.
  drawCondition(pen, key, unit, colour, place) {
    const { HEIGHT, MARGIN } = LatencyPlot;
    const known = this.runs.filter((run) => key in run);
    if (!known.length) return;
    const values = known.map((run) => run[key]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5, textAlign: "left" });
    pen.beginPath();
    for (const run of known) {
      pen.lineTo(this.x(run.run), MARGIN.top + (1 - run[key] / most) * (HEIGHT - MARGIN.top - MARGIN.bottom));
    }
    pen.stroke();
    const ends = new Set([least, most].map((value) => count(Math.round(value))));
    pen.fillText(`${[...ends].join(" to ")} ${unit}`, MARGIN.left + 6, HEIGHT - MARGIN.bottom - 10 - 15 * place);
  }

  draw() {
    if (!this.runs.length) return;
    const { HEIGHT, MARGIN } = LatencyPlot;
    const { pen, width, colour } = prepareCanvas(this.canvas, HEIGHT);
    const [first, last] = [this.runs[0].run, this.runs.at(-1).run];
    const top = 1.05 * this.runs.reduce((most, run) => Math.max(most, run.us), 1e-3);
    this.x = (run) => MARGIN.left + ((run - first + 0.5) / (last - first + 1)) * (width - MARGIN.left - MARGIN.right);
    this.y = (us) => MARGIN.top + (1 - us / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);

    for (const us of ticks(0, top, 4)) {
      pen.fillStyle = colour("line");
      pen.fillRect(MARGIN.left, Math.round(this.y(us)), width - MARGIN.left, 1);
      pen.fillStyle = colour("quiet");
      pen.textAlign = "right";
      pen.fillText(us ? duration(us) : "0", MARGIN.left - 8, this.y(us));
    }
    pen.textAlign = "center";
    for (const run of ticks(first, last, width / 110).filter(Number.isInteger)) {
      pen.fillText(count(run), this.x(run), HEIGHT - 8);
    }

    this.drawCondition(pen, "mhz", "MHz", colour("delegate"), 0);
    this.drawCondition(pen, "celsius", "°C", colour("bad"), 1);

    const radius = clamp(width / this.runs.length / 2, 1.2, 4);
    const colours = [colour("plain-run"), colour("kernel")];
    const dot = (run, size) => {
      pen.beginPath();
      pen.arc(this.x(run.run), this.y(run.us), size, 0, 2 * Math.PI);
    };
    for (const run of this.runs) {
      pen.fillStyle = colours[Number(run.detailed)];
      pen.globalAlpha = run.detailed && !run.spans ? 0.35 : 1;
      dot(run, radius);
      pen.fill();
    }
    Object.assign(pen, { globalAlpha: 1, strokeStyle: colour("text"), lineWidth: 1.5 });
    dot(this.runs[this.picked], radius + 4);
    pen.stroke();
  }
}

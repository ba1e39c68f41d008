// Time by module as boxes within boxes. The area that no inner box covers is a module's own time.

class ModuleMap {
  static TITLE = 20;
  static INSET = 3;

  constructor(area, path) {
    Object.assign(this, { area, path });
  }

  // The rows come parents first, each with its depth.
  show(rows) {
    const open = [{ operator: "All", per_run_us: 0, inner: [] }];
    for (const row of rows) {
      open.length = clamp(row.depth, 1, open.length);
      const node = { ...row, inner: [], outer: open.at(-1) };
      node.outer.inner.push(node);
      open.push(node);
    }
    open[0].per_run_us = open[0].inner.reduce((sum, node) => sum + node.per_run_us, 0);
    this.zoomTo(open[0]);
  }

  zoomTo(node) {
    this.top = node;
    const steps = [];
    for (let step = node; step; step = step.outer) steps.unshift(step);
    const goBack = (step) => () => {
      picking.pick(step.outer && step);
      this.zoomTo(step);
    };
    this.path.replaceChildren(...steps.map((step) => button(ModuleMap.shortName(step), goBack(step))));
    this.path.lastChild.ariaCurrent = "location";
    this.draw();
  }

  // Without its parent's path. A bare number says too little, so it keeps one more part.
  static shortName({ operator, outer }) {
    if (!outer?.outer || !operator.startsWith(`${outer.operator}.`)) return visible(operator);
    const own = operator.slice(outer.operator.length + 1);
    return visible(/^\d+$/.test(own) ? operator.split(".").slice(-2).join(".") : own);
  }

  // Lays strips along the shorter side, and ends each where one more box would make it less square.
  static squarify(areas, { x, y, width, height }) {
    const boxes = [];
    while (boxes.length < areas.length) {
      const [first, side] = [boxes.length, Math.min(width, height)];
      const worst = (sum, least) => Math.max((side * side * areas[first]) / sum ** 2, sum ** 2 / (side * side * least));
      let [end, sum] = [first + 1, areas[first]];
      while (end < areas.length && worst(sum + areas[end], areas[end]) <= worst(sum, areas[end - 1])) sum += areas[end++];
      const [thickness, isColumn] = [sum / side, width >= height];
      let along = 0;
      for (const length of areas.slice(first, end).map((area) => area / thickness)) {
        boxes.push(isColumn ? { x, y: y + along, width: thickness, height: length } : { x: x + along, y, width: length, height: thickness });
        along += length;
      }
      if (isColumn) [x, width] = [x + thickness, width - thickness];
      else [y, height] = [y + thickness, height - thickness];
    }
    return boxes;
  }

  fill(outer, room, level) {
    const { TITLE, INSET } = ModuleMap;
    const nodes = outer.inner.filter((node) => node.per_run_us > 0).sort((a, b) => b.per_run_us - a.per_run_us);
    const whole = Math.max(outer.per_run_us, nodes.reduce((sum, node) => sum + node.per_run_us, 0));
    const boxes = ModuleMap.squarify(nodes.map((node) => (room.width * room.height * node.per_run_us) / whole), room);
    nodes.forEach((node, i) => {
      const { x, y, width, height } = boxes[i];
      if (!(width >= 2 && height >= 2)) return;
      this.addBox(node, boxes[i], level);
      if (width < 44 || height < 2 * TITLE) return;
      this.fill(node, { x: x + INSET, y: y + TITLE, width: width - 2 * INSET, height: height - TITLE - INSET }, level + 1);
    });
  }

  addBox(node, { x, y, width, height }, level) {
    const made = element("button", "", `box ${node.module ? `level${Math.min(level, 3)}` : "no-layer"}`);
    const figures = `${duration(node.per_run_us)}, ${percent(node.share_percent)}`;
    made.title = made.ariaLabel = `${visible(node.operator)}: ${figures}`;
    if (width > 30 && height > 18) {
      const share = element("span", percent(node.share_percent));
      made.appendChild(element("span", "", "caption")).append(element("b", ModuleMap.shortName(node)), share);
    }
    Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    this.area.append(picking.attach(made, node));
    made.addEventListener("click", () => {
      if (!node.inner.length) return;
      this.zoomTo(node);
      this.path.lastChild.focus({ preventScroll: true });
    });
  }

  draw() {
    this.area.replaceChildren();
    if (this.area.clientWidth) this.fill(this.top, { x: 0, y: 0, width: this.area.clientWidth, height: this.area.clientHeight }, 0);
  }
}

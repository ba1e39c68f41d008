// The one layer that is picked, and marked in every view. Without an ETRecord, it is an instruction
// or an operator. An item of any view has some of `module`, `source`, `instruction` and `operator`.

const picking = {
  title: "",
  holds: () => false,
  onChange: () => {},

  pick(item) {
    const { module, source, instruction, operator, kind } = item ?? {};
    if (kind === "source" && source) {
      this.set(fileName(source), (other) => other.source === source);
    } else if (module) {
      this.set(visible(module), (other) => other.module === module || Boolean(other.module?.startsWith(`${module}.`)));
    } else if (Number.isInteger(instruction)) {
      // All of a delegate's operators have its instruction.
      const isSame = (other) => other.instruction === instruction && (kind !== "inner" || other.operator === operator);
      this.set(`${visible(operator)}, instruction ${instruction}`, isSame);
    } else if (operator) {
      this.set(visible(operator), (other) => other.operator === operator);
    } else {
      this.set("", () => false);
    }
  },

  set(title, holds) {
    Object.assign(this, { title, holds });
    byId("picked").hidden = !title;
    byId("picked-name").textContent = `Marked: ${title}`;
    for (const node of document.querySelectorAll(".pickable")) node.classList.toggle("marked", holds(node.item));
    this.onChange();
  },

  // Makes the node show whether its item is picked, and pick it on a click or Enter.
  attach(node, item) {
    node.item = item;
    node.classList.add("pickable");
    node.classList.toggle("marked", this.holds(item));
    node.addEventListener("click", () => this.pick(item));
    if (node.tagName === "BUTTON") return node;
    node.tabIndex = 0;
    onKeys(node, { Enter: () => this.pick(item) });
    return node;
  },
};

// "layer4.conv1, model.py:26, instruction 3, aten::convolution.out", or as much as is known.
function placeOf({ module, source, instruction, operator, kind }) {
  const isLayer = kind === "module" || kind === "source";
  const parts = [module && visible(module), source && fileName(source), Number.isInteger(instruction) && `instruction ${instruction}`];
  return [...parts, !isLayer && operator && visible(operator)].filter(Boolean).join(", ");
}

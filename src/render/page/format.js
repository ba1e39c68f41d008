// Numbers as text, and small DOM helpers. Names reach the page through textContent only.

const byId = (id) => document.getElementById(id);

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function duration(us) {
  if (us === null) return "";
  const units = ["ns", "µs", "ms", "s"];
  let value = us * 1000;
  let unit = 0;
  for (; unit < 3 && Math.abs(value) >= 999.5; unit++) value /= 1000;
  const size = Math.abs(value);
  return `${value.toFixed(unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const percent = (value) => (value === null ? "" : `${value.toFixed(1)}%`);
const decibels = (value) => (value === null ? "" : `${value.toFixed(1)} dB`);
const count = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 2 });
const rate = (value) => (value === null ? "" : value.toLocaleString("en-US", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }));
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const signed = (value, format) => (value > 0 ? "+" : "") + format(value);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const unit = clamp(Math.floor(Math.log2(bytes) / 10), 0, units.length - 1);
  return `${rate(bytes / 1024 ** unit)} ${units[unit]}`;
}

// Control characters, and those that reorder text, are spelled out.
const visible = (name) =>
  name.replace(
    /[\u0000-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const fileName = (source) => visible(source.split(/[/\\]/).pop());

// Our own words, with code between backticks.
const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", part) : part));

function button(text, onClick, className = "") {
  const made = element("button", text, className);
  made.addEventListener("click", onClick);
  return made;
}

// One button for each of `titles`' keys. It returns a function that presses one.
function showTabs(parent, titles, onChoose) {
  const keys = Object.keys(titles);
  const choose = (chosen) => {
    keys.forEach((key, i) => (parent.children[i].ariaPressed = key === chosen));
    onChoose(chosen);
  };
  parent.replaceChildren(...keys.map((key) => button(titles[key], () => choose(key))));
  return choose;
}

function shape(parent, tag, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// About `wanted` round values from `low` to `high`.
function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  if (!(rough > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

// Clears the canvas at the screen's resolution, and gives what drawing on it needs.
function prepareCanvas(canvas, height) {
  const width = canvas.clientWidth;
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11.5px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  return { pen, width, colour: (name) => style.getPropertyValue(`--${name}`) };
}

// Calls the action named by a key, and keeps that key from the browser.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function itemWithCode(words) {
  const item = element("li");
  item.append(...withCode(words));
  return item;
}

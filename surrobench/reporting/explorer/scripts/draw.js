// Elements and charts. Names only ever become text nodes.

const LETTER = 6.2; // pixels, in a tick's label
const MARGINS = { left: 50, right: 14, top: 6, bottom: 22 }; // as the sliders' in charts.css
const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const widthOf = (host) => Math.max(host.clientWidth, 200); // A hidden page has none.
const optionsOf = (names) => names.map((name, value) => html("option", { value }, name));
const path = (kind, d) => svg("path", { class: kind, d });
const label = (kind, x, y, text) => svg("text", { class: kind, x, y }, text);

/** A line through these pixels, broken where one is missing. */
function through(xs, ys) {
  const isKnown = (at) => Number.isFinite(xs[at] + ys[at]);
  const step = (x, at) => `${isKnown(at - 1) ? "L" : "M"}${x.toFixed(1)} ${ys[at].toFixed(1)}`;
  return xs.map((x, at) => (isKnown(at) ? step(x, at) : "")).join("");
}

const bandOf = (xs, lows, highs) =>
  through([...xs, ...[...xs].reverse()], [...lows, ...[...highs].reverse()]);
const dotAt = (x, y) => (Number.isFinite(x + y) ? `M${x.toFixed(1)} ${y.toFixed(1)}h0` : "");
const crossAt = (x, y) => `M${x - 3} ${y - 3}l6 6m0 -6l-6 6`;

/** Axes with a grid. What is added to `area` is clipped to them. */
function chart({ width, height, across, up, description, margins = {}, hasTicks = true }) {
  const { left, right, top, bottom } = { ...MARGINS, ...margins };
  const [wide, tall] = [width - left - right, height - top - bottom];
  const [x, y] = [scale(across, left, left + wide), scale(up, top + tall, top)];
  const [xs, ys] = [ticksAcross(across, wide), ticks(up, clamp(tall / 19, 2, 8))];
  const letters = across.levels ? wide / xs.length / LETTER : 20;
  const box = { x: left, y: top, width: wide, height: tall };
  const area = svg("svg", { ...box, viewBox: Object.values(box).join(" ") });
  const root = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    path("grid", ys.map((tick) => `M${left} ${y(tick)}h${wide}`).join("")),
    path("axis", `M${left} ${top + tall}h${wide}`),
    area,
    ...ys.map((tick) =>
      squeezed(label("end", left - 6, y(tick) + 4, tickOf(up, tick, left / LETTER - 1)), left),
    ),
  );
  for (const tick of hasTicks ? xs : []) {
    const text = label("middle", x(tick), top + tall + 16, tickOf(across, tick, letters));
    root.append(path("axis", `M${x(tick)} ${top + tall}v4`), text);
  }
  return { root, area, x, y, box };
}

function squeezed(text, room) {
  const narrow = { textLength: room - 4, lengthAdjust: "spacingAndGlyphs" };
  return filled(text, text.textContent.length * LETTER > room ? narrow : {}, []);
}

/** As many as have room for their labels. */
function ticksAcross(range, width) {
  const found = ticks(range, clamp(width / 38, 2, range.levels ? Infinity : 10));
  const longest = range.levels ? 0 : Math.max(...found.map((tick) => written(tick).length));
  const stride = Math.ceil((found.length * (longest + 1) * LETTER) / width);
  return found.filter((_, at) => at % stride === 0);
}

const tickOf = (range, tick, letters) =>
  range.levels ? abridged(range.levels[tick], Math.floor(letters)) : written(tick);

/** Where in a chart's own pixels the pointer is. */
function pointerIn(root, event) {
  const { x, y, width } = root.getBoundingClientRect();
  const zoom = root.viewBox.baseVal.width / width;
  return [(event.clientX - x) * zoom, (event.clientY - y) * zoom];
}

const SHADES = [
  [250, 240, 178],
  [173, 219, 168],
  [88, 183, 184],
  [62, 141, 192],
  [56, 92, 165],
];

/** Red, green and blue for a share from 0 to 1. Their lightness falls, so they survive in grey. */
function shade(share) {
  const place = clamp(share || 0, 0, 1) * (SHADES.length - 1);
  const at = Math.min(Math.floor(place), SHADES.length - 2);
  return SHADES[at].map((own, k) => Math.round(own + (SHADES[at + 1][k] - own) * (place - at)));
}

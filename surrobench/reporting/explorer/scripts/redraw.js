// What is drawn again when the design changes, in slices, so that a slider never sticks.

const SLICE = 40; // milliseconds of work before the browser gets a turn
const DRAFT = { means: 13, bands: 4 }; // points along a profile, while a slider moves
const FINAL = { means: 41, bands: 21 };
const turns = new MessageChannel(); // Unlike a timer, it is not slowed in a hidden tab.
let work = null;
let isStale = false;

/** A draft is always finished, or a slow model would show nothing until the slider rests. */
function* redrawing() {
  while (isStale) {
    const [point, start] = [[...state.point], performance.now()];
    isStale = false;
    drawCurves(point);
    yield* drawProfiles(point, DRAFT);
    markDesign(point);
    performance.measure("draft", { start });
    yield "pause";
    for (const rest of [drawProfiles(point, FINAL), drawMap(point)]) {
      while (!isStale && !rest.next().done) yield;
    }
    if (!isStale) performance.measure("final", { start });
  }
}

function advance(milliseconds) {
  const end = performance.now() + milliseconds;
  while (work && performance.now() < end) {
    const { done, value } = work.next();
    if (done) work = null;
    if (value === "pause" && milliseconds < Infinity && !document.hidden) {
      return requestAnimationFrame(() => turns.port2.postMessage(0)); // once the draft is seen
    }
  }
  if (work) turns.port2.postMessage(0);
  else find("main").setAttribute("aria-busy", "false");
}

function redraw() {
  showReadings(state.point);
  isStale = true;
  if (work) return;
  work = redrawing();
  find("main").setAttribute("aria-busy", "true");
  advance(SLICE);
}

function setDesign(point, run = null) {
  Object.assign(state, { point: [...point], run });
  showControls();
  redraw();
}

const setInput = (at, value) => setDesign(changed(state.point, at, value));
turns.port1.onmessage = () => advance(SLICE);
addEventListener("beforeprint", () => advance(Infinity));

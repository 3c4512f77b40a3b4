// A slider or a choice for each input.

const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const cards = [];

function addControls() {
  for (const card of findAll("[data-input]")) {
    const at = Number(card.dataset.input);
    const [input, slider] = [inputs[at], find("[type=range]", card)];
    const box = find("[type=number], select", card);
    cards[at] = { card, slider, box, charts: find(".profiles", card) };
    box.addEventListener("change", () => typeInto(at, box.value));
    cards[at].charts.addEventListener("click", (event) => clickOn(at, event));
    if (slider) {
      const [min, max] = [input.low, input.high].map((end) => placeOn(input, end));
      Object.assign(slider, { min, max, step: input.isWhole && !input.isLog ? 1 : "any" });
      slider.addEventListener("input", () => slide(at, slider.valueAsNumber));
      slider.addEventListener("keydown", (event) => stepBy(at, event));
    }
  }
  for (const [at, box] of findAll(".reading [type=checkbox]").entries()) {
    box.checked = state.shown.includes(at);
    box.addEventListener("change", () => {
      const isShown = (k) => (k === at ? box.checked : state.shown.includes(k));
      state.shown = upTo(outputs.length).filter(isShown);
      redraw();
    });
  }
  find("#reset").addEventListener("click", () => setDesign(startingPoint()));
}

const placeOn = (input, value) => (input.isLog ? Math.log10(value) : value);
const slide = (at, place) =>
  setInput(at, snapped(inputs[at], inputs[at].isLog ? 10 ** place : place));

/** A typed number is taken as it is, even beyond the slider's ends. */
function typeInto(at, text) {
  const [input, value] = [inputs[at], Number(text)];
  const wanted =
    (text === "" && "a number") ||
    (input.isLog && value <= 0 && "above 0") ||
    (input.isWhole && value % 1 && "a whole number");
  if (!wanted) return setInput(at, value);
  showControls();
  showStanding(state.point, [`${input.name} must be ${wanted}, so it stays ${cards[at].box.value}.`]);
}

/** Between separate values, a key's small step would snap back. */
function stepBy(at, event) {
  const sign = ARROWS[event.key];
  const { stops } = inputs[at];
  if (sign && stops) {
    const now = stops.indexOf(snapped(inputs[at], state.point[at]));
    event.preventDefault();
    setInput(at, stops[clamp(now + sign, 0, stops.length - 1)]);
  }
}

function clickOn(at, event) {
  const root = event.target.closest(".chart");
  if (root) {
    const x = scale(inputs[at], MARGINS.left, root.viewBox.baseVal.width - MARGINS.right);
    setInput(at, snapped(inputs[at], x.valueAt(pointerIn(root, event)[0])));
  }
}

function showControls() {
  for (const [at, { card, slider, box }] of cards.entries()) {
    const value = state.point[at];
    const text = written(rounded(value, inputs[at].high - inputs[at].low, 6));
    box.value = slider ? text : value;
    card.classList.toggle("outside", isOutside(state.point, at));
    if (slider) {
      slider.value = placeOn(inputs[at], value);
      slider.setAttribute("aria-valuetext", text);
    }
  }
}

// The design that the sliders set, and what the models and the runs say of it.

const DEVIATIONS = 1.96;
const SLIVER = 0.025; // of a range: a chart does not shade so little beyond the outermost run
const FINEST_SHOWN = 1e-4; // of an output's spread: a narrower band is lost in its value's rounding
const { inputs, outputs, runs } = DATA;
const state = {
  point: null, // a category is its code
  shown: DATA.shown, // the outputs that have profiles
  run: null, // that was picked, until a slider moves
};

for (const [at, output] of outputs.entries()) {
  Object.assign(output, MODELS[at], { step: output.steps ? output.firstStep : null });
}

/** A curve stands for its value at the chosen step. */
const atStep = (output, values) => (output.steps ? values?.[output.step] : values) ?? NaN;
const nameOf = (output) =>
  output.steps ? `${output.name} at ${output.along} ${output.steps[output.step]}` : output.name;
const writtenFor = (output, value) => written(rounded(value, 10 * output.spread));
const observed = (output) => output.observed.map((values) => atStep(output, values));
const predicted = (output, point) => atStep(output, output.predict(point));

/** Half the width of the 95% band. A model with no `std` has that of its held-out errors. */
function reachesOf(output, point) {
  const std = output.std?.(point);
  if (std === undefined) return output.reach;
  return output.steps ? Array.from(std, (own) => DEVIATIONS * own) : DEVIATIONS * std;
}

const reachOf = (output, point) => atStep(output, reachesOf(output, point));

/** How far a prediction lies beyond the values of all runs. */
function excessOf(output, value, step = output.step) {
  const [low, high] = output.ends.map((end) => (output.steps ? end?.[step] : end) ?? value);
  const excess = Math.max(low - value, value - high);
  return excess > FINEST_SHOWN * output.spread && output.spread ? excess : 0;
}

/** A `std` takes the model's shape on trust. As in `optimize`, the excess may be twice, or none. */
const widened = (output, reach, value, step) => Math.hypot(reach, excessOf(output, value, step));

function readingOf(output, point) {
  const value = predicted(output, point);
  return [value, widened(output, reachOf(output, point), value)];
}

const marginOf = (limit, value) => (limit.isUpper ? limit.bound - value : value - limit.bound);
const successAt = (point) => Math.min(1, ...SUCCESSES.map((chance) => chance(point)));
const meetsLimits = (run) =>
  outputs.every(({ limits, observed }) =>
    limits.every((limit) => observed[run] !== null && marginOf(limit, observed[run]) >= 0),
  );

/** The limits within one range of the runs. An axis that held the others would flatten the rest. */
function boundsInSight(output) {
  const [low, high] = padded(extent(observed(output)), 1);
  const bounds = output.limits.map((limit) => limit.bound);
  return runs.X.length ? bounds.filter((bound) => bound >= low && bound <= high) : bounds;
}

function changed(point, at, value) {
  const copy = [...point];
  copy[at] = value;
  return copy;
}

/** The nearest value that the input can take, with no more digits than its box shows. */
function snapped(input, value) {
  const { low, high, stops } = input;
  if (stops) return stops.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));
  if (input.levels || input.isWhole) return clamp(Math.round(value), low, high);
  return value <= low || value >= high
    ? clamp(value, low, high)
    : clamp(rounded(value, input.isLog ? value : high - low), low, high);
}

/** Up to `count` values from one end of an input to the other; all, if they are separate. */
function valuesOf(input, count) {
  if (input.levels) return upTo(input.levels.length);
  if (input.stops) return input.stops;
  const { valueAt } = scale(input, 0, count - 1);
  const values = upTo(count).map((at) => clamp(valueAt(at), input.low, input.high));
  return input.isWhole ? [...new Set(values.map(Math.round))] : values;
}

const allRuns = runs.X.map((own) => Float64Array.from(own));
const goodRuns = allRuns.filter((_, run) => runs.good[run]);
const isCategory = inputs.map((input) => Boolean(input.levels));
const weights = Float64Array.from(inputs, ({ known: [low, high] }) => 1 / (high - low || Infinity));

/** Whether a run lies within `radius`. An input's range counts as 1, and so does a category. */
function isNear(point, reach) {
  const { columns, radius, slabs } = reach;
  for (const { slopes, low, high } of slabs) {
    const along = slopes.reduce((sum, slope, at) => sum + slope * point[at], 0);
    if (along < low - SLIVER || along > high + SLIVER) return false;
  }
  return (reach === DATA.reaches[0] ? goodRuns : allRuns).some((run) => {
    let left = radius ** 2;
    for (const at of columns) {
      const gap = point[at] - run[at];
      left -= isCategory[at] ? Number(gap !== 0) : (gap * weights[at]) ** 2;
      if (left < 0) return false;
    }
    return true;
  });
}

const isOutside = (point, at, slack = 1e-9) => {
  const [low, high] = inputs[at].known;
  return Math.max(low - point[at], point[at] - high) > slack * (high - low);
};
const leavesRuns = (point) =>
  inputs.some((_, at) => isOutside(point, at, SLIVER)) ||
  !DATA.reaches.every((own) => isNear(point, own));

/** The first design that the page names, or else one in the middle of the runs. */
function startingPoint() {
  const neat = (input, value) => snapped(input, rounded(value, 100 * (input.high - input.low), 2));
  const middle = DATA.middles[0].map((value, at) => neat(inputs[at], value));
  return DATA.design ?? (leavesRuns(middle) ? DATA.middles.at(-1) : middle);
}

// Numbers as a reader sees them, and the scales that place them.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const power = (value) => Math.floor(Math.log10(Math.abs(value)) + 1e-9);
const upTo = (count) => Array.from({ length: count }, (_, at) => at);

/** The least and the greatest of those that are numbers. */
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : [0, 1];
}

function padded([low, high], share = 0.05) {
  const margin = share * (high - low) || Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}

/** To a thousandth of `width` or finer, so that 1569.7 and 1571.2 stay apart. */
function rounded(value, width, fewest = 4) {
  const digits = value && width ? power(value) - power(width) + 4 : 0;
  return Number(value.toPrecision(clamp(digits, fewest, 15)));
}

function written(value) {
  if (!Number.isFinite(value)) return "–";
  const isPlain = !value || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6);
  return isPlain ? String(value) : value.toExponential().replace("+", "");
}

/** Cut in the middle, since names that are alike differ at an end. */
function abridged(text, length) {
  const [letters, half] = [[...text], Math.max(Math.floor((length - 1) / 2), 1)];
  if (letters.length <= Math.max(length, 3)) return text;
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

const stepOver = (size) => [1, 2, 5, 10].map((x) => x * 10 ** power(size)).find((x) => x >= size);

/** At most about `count` round values, and two at least. */
function ticks({ low, high, levels, isLog, isWhole }, count) {
  if (levels)
    return upTo(levels.length).filter((at) => at % Math.ceil(levels.length / count) === 0);
  if (!(high > low)) return [low];
  if (isLog && high / low >= 100) {
    const powers = { low: Math.log10(low), high: Math.log10(high), isWhole: true };
    return ticks(powers, count).map((exponent) => Number(`1e${exponent}`));
  }
  const step = stepOver(Math.max((high - low) / count, isWhole ? 1 : 0));
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  if (last <= first && count < 10) return ticks({ low, high, isWhole }, count + 1);
  return upTo(last - first + 1).map((at) => Number(((first + at) * step).toPrecision(14)) + 0);
}

/** Places the values of `range` between two pixels. Each level has a slot of its own. */
function scale(range, from, to) {
  const [warp, unwarp] = range.isLog ? [Math.log, Math.exp] : [Number, Number];
  const slack = range.levels || range.low === range.high ? 0.5 : 0;
  const [low, high] = [warp(range.low) - slack, warp(range.high) + slack];
  const place = (value) => from + ((warp(value) - low) / (high - low)) * (to - from);
  place.valueAt = (pixel) => unwarp(low + ((pixel - from) / (to - from)) * (high - low));
  return place;
}

const between = ([low, high]) => ({ low, high });
const labelOf = (range, value) => (range.levels ? range.levels[value] : written(value));

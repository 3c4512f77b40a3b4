// Each output against each input, through the design.

const MOST_LEVELS_DRAFTED = 6; // With more, a draft leaves out the levels' bands.

function* drawProfiles(point, detail) {
  const [shown, grounds, traces] = [state.shown.map((at) => outputs[at]), [], []];
  for (const at of inputs.keys()) {
    grounds.push(groundAlong(point, at, detail));
    traces.push([]);
    for (const output of shown) {
      traces[at].push(trace(output, point, at, detail));
      yield;
    }
  }
  const width = widthOf(cards[0].charts);
  const height = clamp(
    ((inputs.length > 8 ? 0.55 : 1) * width) / Math.max(shown.length, 1.3),
    118,
    240,
  );
  const rows = shown.map((output, k) => {
    const [value, reach] = readingOf(output, point);
    const drawn = [value - reach, value + reach, ...traces.flatMap((own) => own[k].means)];
    return { output, value, up: steady(extent([...bulkOf(output), value, ...drawn])) };
  });
  for (const [at, { charts }] of cards.entries()) {
    const panels = rows.map((row, k) => {
      const [isLast, size] = [k === rows.length - 1, { width, height }];
      return profile({ ...row, ...size, ...traces[at][k], ground: grounds[at], isLast }, point, at);
    });
    charts.replaceChildren(...panels);
  }
}

/** The limits, and the runs without their outermost twentieths, which would flatten the rest. */
function bulkOf(output) {
  const rising = Float64Array.from(observed(output).filter(Number.isFinite)).sort();
  const cut = Math.floor(rising.length / 20);
  return [rising[cut], rising.at(-1 - cut), ...boundsInSight(output)];
}

/** Out to round values, so that an axis seldom moves while a slider does. */
function steady(ends) {
  const [low, high] = padded(ends, 0.02);
  const step = stepOver((high - low) / 12);
  return { low: Math.floor(low / step) * step, high: Math.ceil(high / step) * step };
}

/** The band costs far more than the prediction, and is smoother, so it has fewer points. */
function trace(output, point, at, detail) {
  const input = inputs[at];
  const [values, knots] = [valuesOf(input, detail.means), valuesOf(input, detail.bands)];
  const means = values.map((value) => predicted(output, changed(point, at, value)));
  const isSpared = detail === DRAFT && knots.length > MOST_LEVELS_DRAFTED;
  const found = knots.map((value) => (isSpared ? 0 : reachOf(output, changed(point, at, value))));
  const reaches = values.map((value, k) =>
    widened(output, interpolated(knots, found, value), means[k]),
  );
  return { values, means, reaches };
}

function interpolated(xs, ys, x) {
  const next = xs.findIndex((own) => own >= x);
  if (next <= 0) return ys.at(next);
  const share = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
  return ys[next - 1] + share * (ys[next] - ys[next - 1]);
}

/** For stretches of an input: whether they leave the runs, and whether the solver fails there. */
function groundAlong(point, at, detail) {
  return valuesOf(inputs[at], detail.means).map((value) => {
    const moved = changed(point, at, value);
    const failing = successAt(moved) < 0.5;
    return { failing, remote: !failing && leavesRuns(moved) };
  });
}

function profile(
  { output, value, up, width, height, values, means, reaches, ground, isLast },
  point,
  at,
) {
  const input = inputs[at];
  const [first, last] = [means[0], means.at(-1)].map((own) => writtenFor(output, own));
  const { root, area, x, y, box } = chart({
    ...{ width, across: input, up, hasTicks: isLast },
    height: height - (isLast ? 0 : 16),
    margins: { top: 20, bottom: isLast ? 22 : 6 },
    description: `${nameOf(output)} goes from ${first} to ${last} over ${input.name}`,
  });
  const [xs, ys] = [values.map(x), means.map(y)];
  const [lows, highs] = [-1, 1].map((sign) => means.map((own, k) => y(own + sign * reaches[k])));
  const edges = xs.map((own, k) => (k ? (own + xs[k - 1]) / 2 : box.x)).concat(box.x + box.width);
  const stripe = (k) => `M${edges[k]} ${box.y}H${edges[k + 1]}v${box.height}H${edges[k]}z`;
  for (const kind of ["remote", "failing"]) {
    area.append(path(kind, ground.map((own, k) => (own[kind] ? stripe(k) : "")).join("")));
  }
  if (input.levels) {
    const whiskers = xs.map((own, k) => through([own, own], [lows[k], highs[k]]));
    area.append(path("whiskers", whiskers.join("")));
    area.append(path("levels", xs.map((own, k) => dotAt(own, ys[k])).join("")));
  } else {
    area.append(path("band", bandOf(xs, lows, highs)), path("line", through(xs, ys)));
  }
  area.append(
    ...output.limits.map(({ bound }) => path("limit", `M${box.x} ${y(bound)}h${box.width}`)),
  );
  if (point[at] >= input.low && point[at] <= input.high) {
    area.append(path("here", `M${x(point[at])} ${box.y}v${box.height}`));
    root.append(path("design", dotAt(x(point[at]), y(value))));
  }
  root.append(label("title", box.x, 13, abridged(nameOf(output), box.width / LETTER)));
  return root;
}

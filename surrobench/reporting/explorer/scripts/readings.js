// Each output's value at the design, and what speaks against trusting it.

const FINEST_SHOWN = 1e-4; // of an output's spread: a narrower band is lost in its value's rounding
const readings = findAll(".reading");

function showReadings(point) {
  for (const [at, output] of outputs.entries()) {
    const [value, reach] = [predicted(output, point), reachOf(output, point)];
    const [number, band, verdict] = ["output", ".reach", ".limits"].map((x) =>
      find(x, readings[at]),
    );
    const width = clamp(1000 * reach || Infinity, output.spread, 10 * output.spread);
    number.textContent = written(rounded(value, width));
    Object.assign(number.dataset, { value, reach });
    band.textContent =
      reach > FINEST_SHOWN * output.spread ? `± ${written(Number(reach.toPrecision(2)))}` : "";
    find(".name", readings[at]).textContent = nameOf(output);
    verdict.replaceChildren(
      ...output.limits.map((limit) =>
        verdictOn(limit, value, output.isReliable ? reach : Infinity),
      ),
    );
  }
  showStanding(point);
}

function verdictOn(limit, value, reach) {
  const margin = marginOf(limit, value);
  const isSure = Math.abs(margin) >= reach;
  const [kind, verb] = margin >= 0 ? ["good", "meets"] : ["bad", "breaks"];
  const text = `${isSure ? "" : "likely "}${verb} ${limit.isUpper ? "≤" : "≥"} ${written(limit.bound)}`;
  return html("span", { class: `badge ${isSure ? kind : "fair"}` }, text);
}

function showStanding(point) {
  const [standing, doubts] = [find("#standing"), doubtsAbout(point)];
  const success = successAt(point);
  const chance = `${clamp(Math.round(100 * success), 1, 99)}%`;
  const place = state.run === null ? "The design lies among the runs." : wordsFor(state.run);
  const sentences = [
    ...(state.run === null && (doubts.length || !runs.X.length) ? [] : [place]),
    ...doubts,
    ...(success < 0.5
      ? [`The solver would likely fail here: its chance of success is ${chance}.`]
      : []),
    ...(SUCCESSES.length && success >= 0.5 ? [`The solver's chance of success is ${chance}.`] : []),
  ];
  standing.textContent = sentences.join(" ");
  standing.classList.toggle("warning", doubts.length > 0 || success < 0.5);
  standing.dataset.success = success;
}

function doubtsAbout(point) {
  const namesOf = (columns) => columns.map((at) => inputs[at].name).join(", ");
  const outside = upTo(inputs.length).filter((at) => isOutside(point, at));
  const advice = "Run this design before you rely on it.";
  if (outside.length) return [`Outside the range of the runs: ${namesOf(outside)}.`, advice];
  const missed = DATA.reaches.find((reach) => !isNear(point, reach));
  if (!missed) return [];
  if (missed.columns.length === inputs.length) return ["Far from every run.", advice];
  return [
    `No run combines ${namesOf(missed.columns)} in this way.`,
    "Such a design may not exist.",
  ];
}

function wordsFor(run) {
  const results = outputs.map((output) => {
    const value = atStep(output, output.observed[run]);
    return `${nameOf(output)} ${Number.isNaN(value) ? "failed" : writtenFor(output, value)}`;
  });
  const shown = results.filter((_, at) => outputs.length <= 4 || state.shown.includes(at));
  return `This is ${DATA.noun} ${runs.rows[run]}: ${shown.join(", ")}.`;
}

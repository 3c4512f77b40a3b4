// Each output's value at the design, and what speaks against trusting it.

const readings = findAll(".reading");

function showReadings(point) {
  for (const [at, output] of outputs.entries()) {
    const [value, reach] = readingOf(output, point);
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
      ...output.limits.map((limit) => verdictOn(output, limit, value, reach)),
      ...(isBeyond(output, point) ? [html("span", { class: "badge fair" }, "beyond every run")] : []),
    );
  }
  showStanding(point);
}

const isBeyond = (output, point) => !runs.good[state.run] && excessOf(output, predicted(output, point));

function verdictOn(output, limit, value, reach) {
  const margin = marginOf(limit, value);
  const isSure = output.isReliable && Math.abs(margin) >= reach;
  const [kind, verb] = margin >= 0 ? ["good", "meets"] : ["bad", "breaks"];
  const words = output.isReliable ? `${isSure ? "" : "likely "}${verb}` : "cannot tell if";
  const text = `${words} ${limit.isUpper ? "≤" : "≥"} ${written(limit.bound)}`;
  return html("span", { class: `badge ${isSure ? kind : "fair"}` }, text);
}

function showStanding(point, refusals = []) {
  const [standing, doubts] = [find("#standing"), doubtsAbout(point)];
  const success = successAt(point);
  const chance = `${clamp(Math.round(100 * success), 1, 99)}%`;
  const place = state.run === null ? "The design lies among the runs." : wordsFor(state.run);
  const sentences = [
    ...refusals,
    ...(state.run === null && (doubts.length || !runs.X.length) ? [] : [place]),
    ...doubts,
    ...(success < 0.5
      ? [`The solver would likely fail here: its chance of success is ${chance}.`]
      : []),
    ...(SUCCESSES.length && success >= 0.5 ? [`The solver's chance of success is ${chance}.`] : []),
  ];
  standing.textContent = sentences.join(" ");
  standing.classList.toggle("warning", refusals.length + doubts.length > 0 || success < 0.5);
  standing.dataset.success = success;
}

function doubtsAbout(point) {
  const namesOf = (columns) => columns.map((at) => inputs[at].name).join(", ");
  const outside = upTo(inputs.length).filter((at) => isOutside(point, at));
  const advice = "Run this design before you rely on it.";
  const good = goodRuns.length < allRuns.length ? " that succeeded" : "";
  if (outside.length) return [`Outside the range of the runs${good}: ${namesOf(outside)}.`, advice];
  const missed = DATA.reaches.find((reach) => !isNear(point, reach));
  if (missed && missed === DATA.reaches[0]) return [`Far from every run${good}.`, advice];
  if (missed) {
    return [`No run combines ${namesOf(missed.columns)} in this way. Such a design may not exist.`];
  }
  const beyond = outputs.filter((output) => isBeyond(output, point)).map(nameOf);
  const named = beyond.length > 4 ? `${beyond.length} outputs` : beyond.join(", ");
  return named ? [`Predicted beyond every run, and so with a wider band: ${named}.`, advice] : [];
}

function wordsFor(run) {
  const results = outputs.map((output) => {
    const value = atStep(output, output.observed[run]);
    return `${nameOf(output)} ${Number.isNaN(value) ? "failed" : writtenFor(output, value)}`;
  });
  const shown = results.filter((_, at) => outputs.length <= 4 || state.shown.includes(at));
  return `This is ${DATA.noun} ${runs.rows[run]}: ${shown.join(", ")}.`;
}

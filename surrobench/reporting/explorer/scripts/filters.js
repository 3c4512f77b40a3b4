// Which runs are shown: a range, or some levels, for any input or output.

const columns = [
  ...outputs.map((output) => ({ output })),
  ...DATA.order.map((at) => ({ at, range: inputs[at] })),
];
const filters = new Map(); // by column: { low, high } or { codes }
const titleOf = ({ output, range }) => (output ? nameOf(output) : range.name);
const valuesIn = ({ output, at }) => (output ? observed(output) : runs.X.map((point) => point[at]));
const chosenColumn = () => columns[find("#column").value];

function keptRuns() {
  let kept = upTo(runs.X.length).filter((run) => !find("#meeting")?.checked || meetsLimits(run));
  for (const [column, { low = -Infinity, high = Infinity, codes }] of filters) {
    const values = valuesIn(column);
    const passes = (value) => (codes ? codes.includes(value) : value >= low && value <= high);
    kept = kept.filter((run) => passes(values[run]));
  }
  return kept;
}

function setFilter(column, filter) {
  if (filter) filters.set(column, filter);
  else filters.delete(column);
  drawRuns();
}

function addFilters() {
  find("#column").append(...optionsOf(columns.map(titleOf)));
  find("#column").addEventListener("change", showFilterForm);
  find("#meeting")?.addEventListener("change", drawRuns);
  find("#picked").addEventListener(
    "change",
    ({ target }) => target.value && pickRun(Number(target.value)),
  );
  for (const link of findAll("[data-rule]")) {
    link.addEventListener("click", () => filterByRule(JSON.parse(link.dataset.rule)));
  }
  showFilterForm();
}

function showFilterForm() {
  const column = chosenColumn();
  const [filter, levels] = [filters.get(column) ?? {}, column.range?.levels];
  const onchange = () => {
    const boxes = findAll("#bounds input");
    const [low, high] = boxes.map((box) => (box.value === "" ? undefined : Number(box.value)));
    const codes = upTo(boxes.length).filter((code) => boxes[code].checked);
    setFilter(
      column,
      levels
        ? codes.length < levels.length && { codes }
        : (low ?? high) !== undefined && { low, high },
    );
  };
  const tick = (name, code) => {
    const checked = filter.codes?.includes(code) ?? true;
    return html("label", {}, html("input", { type: "checkbox", checked, onchange }), name);
  };
  const box = (name, value = "") =>
    html("label", {}, name, html("input", { type: "number", step: "any", value, onchange }));
  find("#bounds").replaceChildren(
    ...(levels?.map(tick) ?? [box("from", filter.low), box("to", filter.high)]),
  );
}

function filterByRule(conditions) {
  filters.clear();
  for (const [at, relation, value] of conditions) {
    const column = columns.find((own) => own.at === at);
    const filter = { ...filters.get(column) };
    if (relation === "≥") filter.low = Math.max(value, filter.low ?? value);
    else if (relation === "≤") filter.high = Math.min(value, filter.high ?? value);
    else {
      const codes = filter.codes ?? upTo(inputs[at].levels.length);
      filter.codes = codes.filter((code) => (code === value) === (relation === "is"));
    }
    filters.set(column, filter);
  }
  if (find("#meeting")) find("#meeting").checked = false;
  showFilterForm();
  drawRuns();
}

function showFilters(kept) {
  const chips = [...filters].map(([column, { low, high, codes }]) => {
    const ends = [
      ["≥", low],
      ["≤", high],
    ].filter(([, end]) => end !== undefined);
    const words = codes
      ? `is ${codes.map((code) => column.range.levels[code]).join(" or ") || "nothing"}`
      : ends.map(([sign, end]) => `${sign} ${written(end)}`).join(" and ");
    const onclick = () => {
      setFilter(column, null);
      showFilterForm();
      find("#column").focus();
    };
    return html(
      "button",
      { class: "chip", title: "Remove this filter", onclick },
      `${titleOf(column)} ${words} ×`,
    );
  });
  find("#filters").replaceChildren(...chips);
  find("#kept").textContent = `${kept.length} of ${runs.X.length} runs`;
  const option = (run) => html("option", { value: run }, `${DATA.noun} ${runs.rows[run]}`);
  find("#picked").replaceChildren(html("option", { value: "" }, "none"), ...kept.map(option));
  findAll("#column option").forEach((own, k) => (own.textContent = titleOf(columns[k])));
}

const pickRun = (run) => setDesign(runs.X[run], run);

// Renders the page: the failure causes, the matrix, the timeline, the case list and the gate.

/** The number of cases that the list shows initially, and adds for each click on its button. */
const PAGE_SIZE = 100;
/** The number of failed cases, and of fatal lines, that the first section shows in detail. */
const MAX_CAUSES = 3;
/** The order of the case list, with the failures first. */
const STATUS_ORDER = ["failed", "unverified", "flaky", "cancelled", "passed", "skipped", "excluded"];

const casesByStatus = Object.fromEntries(
  STATUS_ORDER.map((status) => [status, data.cases.filter((testCase) => testCase.status === status)]),
);
const hasGateFailed = data.gate.verdict === "fatal" || data.gate.verdict === "incomplete";

function renderSection(title, content) {
  return content ? createNode("section", createNode("h2", title), content) : "";
}

function renderGateLine({ timeUs, line, request }, attributes) {
  const testCases = line.cases.map((id) => data.cases[id]).filter(Boolean);
  const links = testCases.slice(0, 20).map((testCase, index) => [index > 0 && ", ", renderCaseLink(testCase)]);
  const cases = testCases.length ? [links, testCases.length > 20 && ` and ${testCases.length - 20} more`] : "no case";
  return createNode(
    "div.stack",
    attributes,
    createNode(line.allowed || timeUs === null ? "pre.code-block" : "pre.code-block.actual", line.text),
    renderFields({
      [line.request ? "case" : "in flight"]: cases,
      request: line.request && createNode("code", request && `${request} `, createNode("span.dimmed", line.request)),
      log: createNode("span.dimmed", timeUs === null ? line.source : `${line.source}, at ${formatDuration(timeUs)}`),
      allowed: line.allowed,
    }),
  );
}

function renderCauses() {
  const renderCause = (className, title, ...content) =>
    createNode(`div.card.cause.stack.${className}`, createNode("h3", title), content);
  const renderCaseCause = (testCase) => {
    const isFailure = (event) => event.type === "failure";
    const failure = groupEventsByAttempt(testCase).findLast((events) => events.some(isFailure))?.find(isFailure);
    const reasonElement = !(failure && testCase.reason.startsWith(failure.name.slice(0, 40))) &&
      createNode("pre", testCase.reason);
    const title = [createNode(`span.badge.${testCase.status}`, testCase.status), " ", renderCaseLink(testCase)];
    const records = readEvents(testCase).findLast((event) => event.records)?.records;
    const failureElement = failure && renderFailure(failure, "div.failure.bare.stack");
    return renderCause(testCase.status, title, reasonElement, failureElement, records && renderLogRecords(records));
  };
  const failedCases = [...casesByStatus.failed, ...casesByStatus.unverified];
  const fatalLines = data.gate.lines.filter(({ line }) => !line.allowed).slice(0, MAX_CAUSES);
  const causes = [
    ...data.errors.map((error) => renderCause("warn", "Run error", createNode("pre.code-block", error))),
    ...(hasGateFailed
      ? [renderCause("failed", `Fatal gate: ${data.gate.result}`, fatalLines.map((line) => renderGateLine(line)))]
      : []),
    ...failedCases.slice(0, MAX_CAUSES).map(renderCaseCause),
  ];
  const moreLink = failedCases.length > MAX_CAUSES &&
    createNode("a", { href: "#cases" }, `and ${formatCount(failedCases.length - MAX_CAUSES, "more case")}`);
  return causes.length > 0 && createNode("div.stack", causes, moreLink);
}

function renderMatrix({ variants, rows, omittedRowCount, gaps }) {
  const renderCell = (cell) => {
    if (cell.case) return renderCaseLink(data.cases[cell.case[0]], `a.badge.${cell.case[1]}`, cell.case[1]);
    return cell.gap === undefined ? "" : createNode("span.badge.gap", { title: cell.gap }, "gap");
  };
  const head = createNode(
    "tr",
    createNode("td"),
    variants.map((variant) => createNode("th", { scope: "col" }, variant)),
  );
  const body = rows.map(([scenario, cells]) =>
    createNode(
      "tr",
      createNode("th", { scope: "row" }, scenario),
      cells.map((cell) => createNode("td", renderCell(cell))),
    )
  );
  return createNode(
    "div.card.stack",
    createNode("div.scrollable", createNode("table", createNode("thead", head), createNode("tbody", body))),
    omittedRowCount > 0 && createNode("p.dimmed", `and ${formatCount(omittedRowCount, "more row")}`),
    gaps.map((gap) => createNode("p.dimmed", `Gap in ${gap.variant}/${gap.scenario}: ${gap.reason}`)),
  );
}

function renderGate() {
  const status = { clean: "passed", off: "skipped" }[data.gate.verdict] ?? (hasGateFailed ? "failed" : "cancelled");
  return createNode(
    "div.card.stack",
    createNode(`p.${status}.colored`, data.gate.result),
    data.gate.notes.map((note) => createNode("p.dimmed", note)),
    data.gate.logPaths.length > 0 &&
      createNode("p.metadata", data.gate.logPaths.map((path) => renderFileLink(path, path))),
    data.gate.lines.map((line, index) => renderGateLine(line, { id: `line-${index}` })),
    data.gate.errorCount > 0 &&
      createNode("h3", `The application logged ${formatCount(data.gate.errorCount, "error")}`),
    data.gate.errors.map((line) => renderGateLine(line)),
  );
}

const filterInput = createNode("input", {
  type: "search",
  placeholder: "Filter by name, lane or failure ( / )",
  "aria-label": "Filter",
});
const statusButtons = STATUS_ORDER.filter((status) => casesByStatus[status].length > 0).map((status) =>
  createNode(`button.${status}`, { "aria-pressed": false, value: status }, `${casesByStatus[status].length} ${status}`)
);
const caseList = createNode("div.card.list");
const countLabel = createNode("span.dimmed", { role: "status" });
const showMoreButton = createNode("button", "Show more");
let matchingCases = [];

function extendList() {
  caseList.append(
    ...matchingCases.slice(caseList.children.length, caseList.children.length + PAGE_SIZE).map(renderCaseRow),
  );
  countLabel.textContent = `${caseList.children.length} of ${formatCount(matchingCases.length, "case")}`;
  showMoreButton.hidden = caseList.children.length === matchingCases.length;
}

function refreshList() {
  const words = filterInput.value.toLowerCase().split(/\s+/).filter(Boolean);
  const pressedButtons = statusButtons.filter((button) => button.ariaPressed === "true");
  const statuses = pressedButtons.length ? pressedButtons.map((button) => button.value) : STATUS_ORDER;
  const matchesFilter = (testCase) => {
    const { name, lane, status, reason, description } = testCase;
    testCase.searchText ??= [name, lane, status, reason, description].join(" ").toLowerCase();
    return words.every((word) => testCase.searchText.includes(word));
  };
  matchingCases = statuses.flatMap((status) => casesByStatus[status]).filter(matchesFilter);
  caseList.replaceChildren();
  extendList();
}

function openCase(testCase) {
  // A case that the filter or the pagination hides is moved to the top of the list.
  if (!document.getElementById(`case-${testCase.id}`)) {
    matchingCases = [testCase, ...matchingCases.filter((other) => other !== testCase)];
    caseList.replaceChildren();
    extendList();
  }
  const details = document.getElementById(`case-${testCase.id}`);
  details.open = true;
  details.loadContent();
  details.scrollIntoView();
  details.firstChild.focus();
}

function followLink(hash) {
  const directory = new URLSearchParams(hash.slice(1)).get("case");
  const testCase = data.cases.find((testCase) => getCaseDirectory(testCase) === directory);
  if (testCase) openCase(testCase);
}

filterInput.addEventListener("input", refreshList);
for (const button of statusButtons) {
  button.addEventListener("click", () => {
    button.ariaPressed = button.ariaPressed !== "true";
    refreshList();
  });
}
showMoreButton.addEventListener("click", () => {
  const firstNewIndex = caseList.children.length;
  extendList();
  caseList.children[firstNewIndex].firstChild.focus();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filterInput) {
    event.preventDefault();
    filterInput.focus();
  }
});
addEventListener("hashchange", () => followLink(location.hash));
// A click on a link to the current hash fires no `hashchange` event.
addEventListener("click", (event) => event.target.hash === location.hash && followLink(location.hash));

const metadata = [
  ...STATUS_ORDER.filter((status) => casesByStatus[status].length > 0).map((status) =>
    `${casesByStatus[status].length} ${status}`
  ),
  formatDuration(data.elapsedUs),
  data.shard && `shard ${data.shard.index}/${data.shard.count}`,
  data.run && new Date(data.run.started_at).toLocaleString(),
  data.run && `run ${data.run.run_id}`,
  data.run && `tapgate ${data.run.tapgate}`,
];
document.getElementById("metadata").append(...metadata.filter(Boolean).map((text) => createNode("span", text)));

const hasCases = data.cases.length > 0;
const caseBrowser = createNode(
  "div",
  { id: "cases" },
  createNode("div.toolbar", filterInput, statusButtons),
  caseList,
  createNode("div.toolbar", showMoreButton, countLabel),
);
document.querySelector("main").append(
  renderSection("Failures", renderCauses()),
  createNode(
    "div.columns",
    renderSection("Matrix", data.matrix && renderMatrix(data.matrix)),
    renderSection("Timeline", renderTimeline()),
  ),
  renderSection("Cases", hasCases && caseBrowser),
  renderSection("Fatal gate", (hasCases || data.gate.verdict) && renderGate()),
);
refreshList();
followLink(location.hash);

// One case: its attempts, steps, failures, evidence and grant decisions.
// deno-lint-ignore-file no-unused-vars

let traceLines;

function readEvents(testCase) {
  if (testCase.traceIndex === null) return [];
  traceLines ??= document.getElementById("events").textContent.split("\n");
  return JSON.parse(traceLines[testCase.traceIndex]);
}

function groupEventsByAttempt(testCase) {
  const attempts = [[]];
  for (const event of readEvents(testCase)) {
    if (event.type === "case-started" && event.attempt > 1) attempts.push([]);
    attempts.at(-1).push(event);
  }
  return attempts;
}

function renderDiff(diff) {
  const selectors = { "-": "span.expected", "+": "span.actual" };
  return createNode(
    "pre.code-block",
    diff.split(/(?<=\n)/).map((line) => createNode(selectors[line[0]] ?? "span", line)),
  );
}

function renderExchange({ request, response, curl }) {
  const [requestLine, statusLine] = [request, response].map((message) => message.split(/\r?\n/, 1)[0]);
  const renderContent = () =>
    createNode(
      "div",
      createNode("div.exchange", createNode("pre.code-block", request), createNode("pre.code-block", response)),
      createNode("pre.code-block", curl),
    );
  return renderCollapsible(`${requestLine} → ${statusLine}`, renderContent);
}

function renderFailure(failure, selector = "div.failure.stack") {
  const { at: position, cause, expected, actual } = failure;
  const fileAndLine = position && `${position.file}:${position.line}`;
  const positionNodes = position && [
    createNode("code", position.column ? `${fileAndLine}:${position.column}` : fileAndLine),
    Object.hasOwn(data.sourceLines, fileAndLine) && createNode("pre.dimmed", data.sourceLines[fileAndLine]),
  ];
  return createNode(
    selector,
    createNode("h4", failure.name, cause !== "check" && createNode("span.dimmed", ` (${cause})`)),
    renderFields({
      at: positionNodes,
      reason: failure.message && createNode("pre", failure.message),
      expected: expected !== undefined && createNode("pre.expected", expected),
      actual: actual !== undefined && createNode("pre.actual", actual),
      diff: failure.diff && renderDiff(failure.diff),
      exchange: failure.exchange && renderExchange(failure.exchange),
    }),
  );
}

function renderAttachment({ title, path }, isOpen) {
  const { image, text } = Object.hasOwn(data.attachments, path) ? data.attachments[path] : {};
  const renderLink = () => renderFileLink(path, path);
  if (!image && !text) return createNode("p.entry.dimmed", `${title}: `, renderLink());
  const renderFigure = () => {
    const content = image ? createNode("img", { src: image, alt: title }) : createNode("pre.code-block", text);
    return createNode("figure", content, createNode("figcaption", renderLink()));
  };
  return renderCollapsible(title, renderFigure, isOpen);
}

function renderLogRecords(records) {
  const renderRecord = ({ source, level, text }) => {
    const selector = level === "benign" ? "pre.code-block" : "pre.code-block.actual";
    return createNode(selector, { title: `${level} record of ${source}` }, text);
  };
  return createNode("div.stack", createNode("h4", "The application's log"), records.map(renderRecord));
}

function renderEvent(event, hasFailed) {
  switch (event.type) {
    case "check":
      return createNode(
        "p.entry",
        createNode("span.badge.passed", { role: "img", "aria-label": "passed" }),
        event.name,
      );
    case "failure":
      return renderFailure(event);
    case "request": {
      const result = `${event.status ?? "no response"} in ${formatDuration(event.took_us)}`;
      const text = `${event.method} ${event.url} → ${result}${event.resent ? " (resent)" : ""}`;
      return createNode("code.dimmed", { title: `request ${event.id}` }, text);
    }
    case "log":
      return createNode(
        event.level === "warn" || event.level === "error" ? "pre.warn.colored" : "pre",
        `${event.level}: ${event.message}`,
      );
    case "evidence":
      return renderCollapsible(event.title, () => createNode("pre.code-block", event.text), hasFailed);
    case "attachment":
      return renderAttachment(event, hasFailed);
    case "notice":
      return createNode("p.dimmed", `… ${event.message}`);
    case "case-finished":
      return (event.reason || event.records) &&
        createNode(
          "div.stack",
          event.reason && createNode("pre", `${event.outcome}: ${event.reason}`),
          event.records && renderLogRecords(event.records),
        );
  }
}

function renderTrace(events) {
  const hasFailed = events.some((event) => event.type === "failure");
  const containers = [createNode("div.trace")];
  for (const event of events) {
    if (event.type === "step-started") {
      const step = createNode("div.trace");
      containers.at(-1).append(createNode("h4", event.name), step);
      containers.push(step);
    } else if (event.type === "step-finished" && containers.length > 1) {
      containers.pop();
    } else {
      containers.at(-1).append(renderEvent(event, hasFailed) || "");
    }
  }
  return containers[0];
}

function renderDecisions(decisions) {
  const renderDecision = ({ allowed, capability, action, rule }) =>
    createNode(
      "tr",
      createNode(
        "td",
        allowed ? createNode("span.badge.passed", "allowed") : createNode("span.badge.failed", "denied"),
      ),
      createNode("td", capability),
      createNode("td", createNode("code", action)),
      createNode("td", createNode("code.dimmed", rule)),
    );
  const deniedCount = decisions.filter((decision) => !decision.allowed).length;
  const title = `${formatCount(decisions.length, "grant decision")}, ${deniedCount} denied`;
  return renderCollapsible(
    title,
    () => createNode("div.scrollable", createNode("table", createNode("tbody", decisions.map(renderDecision)))),
    deniedCount > 0,
  );
}

function renderCaseDetails(testCase) {
  const attempts = groupEventsByAttempt(testCase);
  const decisions = attempts.flat().filter((event) => event.type === "decision");
  const renderAttempt = (events, index) =>
    attempts.length === 1
      ? renderTrace(events)
      : renderCollapsible(`attempt ${index + 1}`, () => renderTrace(events), index >= attempts.length - 2);
  return createNode(
    "div.stack",
    testCase.description && createNode("p", testCase.description),
    createNode(
      "p.metadata",
      createNode("span", `lane ${testCase.lane}`),
      testCase.source && createNode("span", testCase.source),
      createNode("span", `${formatCount(testCase.checkCount, "check")} passed`),
      renderFileLink(`cases/${getCaseDirectory(testCase)}/scenario.tap`, "scenario.tap"),
    ),
    attempts.map(renderAttempt),
    decisions.length > 0 && renderDecisions(decisions),
  );
}

function renderCaseRow(testCase) {
  const summary = createNode(
    "summary",
    createNode(`span.badge.${testCase.status}`, testCase.status),
    createNode("span", testCase.name),
    createNode("span.dimmed", testCase.reason ?? testCase.description ?? ""),
    createNode("span.dimmed", testCase.startUs === null ? "" : formatDuration(testCase.durationUs)),
  );
  return attachLazyContent(
    createNode("details.case", { id: `case-${testCase.id}` }, summary),
    () => renderCaseDetails(testCase),
  );
}

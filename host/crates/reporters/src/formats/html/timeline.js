// The timeline: a bar for each case, and a marker for each gate line.
// deno-lint-ignore-file no-unused-vars

const CHART_WIDTH = 1000;
const POINTER_TOLERANCE_PIXELS = 3;

function getEndUs(testCase) {
  return testCase.startUs + testCase.durationUs;
}

/** Assigns each started case to the first track that is free at its start time. */
function assignTracks(testCases) {
  const tracks = [];
  const startedCases = testCases.filter((testCase) => testCase.startUs !== null);
  for (const testCase of startedCases.sort((left, right) => left.startUs - right.startUs)) {
    const freeTrack = tracks.find((track) => getEndUs(track.at(-1)) <= testCase.startUs);
    if (freeTrack) freeTrack.push(testCase);
    else tracks.push([testCase]);
  }
  return tracks;
}

function renderTimeline() {
  const tracks = assignTracks(data.cases);
  if (tracks.length === 0) return null;
  // The axis excludes the start and the stop of the stack, which can take far longer than the cases.
  const lineTimes = data.gate.lines.map((line) => line.timeUs);
  const startUs = Math.min(tracks[0][0].startUs, ...lineTimes);
  const endUs = Math.max(...tracks.map((track) => getEndUs(track.at(-1))), ...lineTimes);
  const spanUs = Math.max(endUs - startUs, 1);
  const computeX = (timeUs) => ((timeUs - startUs) / spanUs) * CHART_WIDTH;

  // One SVG path for each status keeps ten thousand bars fast. Failures are drawn last, so they are on top.
  const paths = { passed: "", skipped: "", excluded: "", cancelled: "", flaky: "", unverified: "", failed: "" };
  tracks.forEach((track, y) => {
    for (const testCase of track) {
      const minWidth = testCase.status === "passed" ? 0.3 : 3;
      const width = Math.max(computeX(startUs + testCase.durationUs) - 2, minWidth).toFixed(2);
      paths[testCase.status] += `M${computeX(testCase.startUs).toFixed(2)} ${y + 0.15}h${width}v0.7h-${width}z`;
    }
  });
  const chart = createNode(
    "svg",
    { viewBox: `0 0 ${CHART_WIDTH} ${tracks.length}`, preserveAspectRatio: "none" },
    { height: Math.min(Math.max(tracks.length * 14, 28), 180), role: "img", "aria-label": "The cases over time" },
    Object.entries(paths).map(([status, pathData]) => pathData && createNode(`path.${status}`, { d: pathData })),
  );

  const defaultText = `${formatCount(data.cases.length, "case")}, at most ${tracks.length} at once`;
  const hoverText = createNode("p.hover-text.dimmed", defaultText);
  const findCaseAtPointer = ({ clientX, clientY }) => {
    const bounds = chart.getBoundingClientRect();
    const timeUs = startUs + ((clientX - bounds.left) / bounds.width) * spanUs;
    const toleranceUs = (POINTER_TOLERANCE_PIXELS / bounds.width) * spanUs;
    const track = tracks[Math.floor(((clientY - bounds.top) / bounds.height) * tracks.length)] ?? [];
    const candidates = track.filter((testCase) =>
      testCase.startUs - toleranceUs <= timeUs && timeUs <= getEndUs(testCase) + toleranceUs
    );
    return candidates.find((testCase) => testCase.status !== "passed") ?? candidates[0];
  };
  chart.addEventListener("pointermove", (event) => {
    const testCase = findCaseAtPointer(event);
    hoverText.textContent = testCase
      ? `${testCase.name}: ${testCase.status} in ${formatDuration(testCase.durationUs)}`
      : defaultText;
    chart.style.cursor = testCase ? "pointer" : "";
  });
  chart.addEventListener("click", (event) => {
    const testCase = findCaseAtPointer(event);
    if (testCase) openCase(testCase);
  });

  const markers = data.gate.lines.map(({ timeUs, line }, index) => {
    const kind = line.allowed ? "Allowed" : "Fatal";
    const label = escapeUnprintable(`${kind} line at ${formatDuration(timeUs)}: ${line.text}`);
    const style = `left: ${(computeX(timeUs) / CHART_WIDTH) * 100}%`;
    const attributes = { href: `#line-${index}`, title: label, "aria-label": label, style };
    return createNode(line.allowed ? "a.marker.gap" : "a.marker.failed", attributes);
  });
  const ticks = [0, 1, 2, 3, 4].map((quarter) =>
    createNode("span", quarter ? `+${formatDuration((spanUs * quarter) / 4)}` : formatDuration(startUs))
  );
  const plot = createNode("div", createNode("div.plot", chart, markers), createNode("div.axis", ticks));
  return createNode("div.card.stack", plot, hoverText);
}

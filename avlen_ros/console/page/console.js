// The server sends the parts of the state that change. All text is set as text, never as markup.

import { drawMap } from "./map.js";

const $ = (id) => document.getElementById(id);
const SIGNS = { forward: "↑", left: "↰", right: "↱", stop: "■" };
const PREVIEW_DELAY_MS = 150;
const RECONNECT_MS = 1000;

const state = {};
const grids = {};
let link;
let shownMoves = [];
let previewTimer;
// The question that was open when the words were begun. They answer that one or none.
let answering = null;

const send = (command) => link.readyState === WebSocket.OPEN && link.send(JSON.stringify(command));
const draft = () => ({ text: $("words").value, moves: shownMoves });
const hasDraft = () => $("words").value.trim() !== "" || shownMoves.length > 0;
const isOnline = () => link.readyState === WebSocket.OPEN;
const isSearching = () => isOnline() && Boolean(state.links?.agent && state.search?.searching);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function connect() {
  const address = new URL(`live${location.search}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  link = new WebSocket(address);
  link.onmessage = ({ data }) => receive(JSON.parse(data));
  link.onclose = () => {
    state.question = null;
    render();
    setTimeout(connect, RECONNECT_MS);
  };
}

function receive(parts) {
  const newQuestion = parts.question && parts.question.number !== state.question?.number;
  Object.assign(state, parts);
  if (parts.limits && !$("budget").value) setLimits(parts.limits);
  if (parts.targets) $("targets").replaceChildren(...parts.targets.map((x) => new Option(x.replaceAll("_", " "))));
  if (parts.colour) $("camera").src = parts.colour;
  if (parts.spectrogram) $("spectrogram").src = parts.spectrogram;
  for (const name of ["map", "house"].filter((name) => parts[name])) loadGrid(name, parts[name]);
  if (parts.search) showDialogue(parts.search.dialogue);
  if (parts.sent) clearDraft();
  if ("notice" in parts) $("notice").textContent = parts.notice;
  if (newQuestion) {
    answering = parts.question.number;
    $("notice").textContent = "";
    $("words").focus();
  }
  if (parts.search && hasDraft()) askForPreview();
  render();
}

function setLimits({ budget, characters }) {
  $("budget").value = budget;
  $("words").dataset.limit = characters;
}

function loadGrid(name, grid) {
  const image = Object.assign(new Image(), { src: grid.picture });
  image.onload = () => {
    grids[name] = { ...grid, image };
    render();
  };
}

function showDialogue(lines) {
  const list = $("dialogue");
  if (list.dataset.shown === JSON.stringify(lines)) return;
  list.dataset.shown = JSON.stringify(lines);
  list.replaceChildren(...lines.map(({ text, byRobot }) => element("li", text, byRobot ? "robot" : "")));
  list.scrollTop = list.scrollHeight;
}

function statusText() {
  if (!isOnline()) return "No connection to the robot. Trying again…";
  if (!state.links?.agent) return "Waiting for the agent…";
  if (state.question) return "Waiting for your answer.";
  if (isSearching()) return "Searching…";
  if (!state.search?.message) return "Ready.";
  const verdict = { true: " That was the source.", false: " That was not the source." }[state.found];
  return `Search ended: ${state.search.message}.${verdict ?? ""}`;
}

function currentOutlook() {
  const { text, moves } = state.outlook?.to ?? {};
  const fits = JSON.stringify({ text, moves }) === JSON.stringify(draft());
  return fits && hasDraft() && isSearching() ? state.outlook : null;
}

function render() {
  const { search, question } = state;
  const begun = search?.path.length > 0;
  $("status").textContent = statusText();
  document.title = `${question ? "Question! " : ""}AVLEN console`;
  $("start").disabled = !isOnline() || !state.links?.agent || isSearching();
  $("cancel").disabled = !isSearching();
  $("stop").disabled = !isOnline();
  $("resume").hidden = !state.links?.base;
  $("step").textContent = begun ? search.step : "–";
  $("queries").textContent = begun ? search.queriesLeft : "–";
  $("belief").textContent = begun ? `${search.category} (${Math.round(100 * search.categoryChance)}%)` : "–";
  const moving = isSearching() && !question;
  $("option").textContent = moving ? ["its own search", "your words"][search.option] : "–";
  $("option").className = moving ? ["own", "words"][search.option] : "";
  renderReply(question);
  const truth = Boolean(grids.house) && $("truth").checked;
  $("truth-choice").hidden = !grids.house;
  drawMap($("map"), {
    grids: [begun && grids.map, truth && grids.house].filter(Boolean),
    goal: truth && state.goal,
    // In simulation the robot is in the next house once it has arrived.
    robot: begun && grids.house && !search.searching ? search.path.at(-1) : state.odometry,
    search,
    plan: currentOutlook()?.path ?? [],
  });
}

function renderReply(question) {
  const excess = [...$("words").value.trim()].length - $("words").dataset.limit;
  const outlook = currentOutlook();
  $("reply").classList.toggle("asked", Boolean(question));
  $("asking").hidden = $("decline").hidden = !question;
  $("question").textContent = question?.text ?? "";
  $("left").textContent = question ? `${Math.ceil(question.seconds)} s left` : "";
  $("words").placeholder = question ? "Turn left and go to the sofa" : "An instruction: it costs no question";
  $("send").disabled = !(question || isSearching()) || !hasDraft() || excess > 0;
  if (excess > 0) $("outlook").textContent = `That is ${excess} characters too long.`;
  else if (outlook?.refusal) $("outlook").textContent = `“${outlook.refusal}.”`;
  else if (hasDraft() && !isSearching()) $("outlook").textContent = "Start a search first.";
  else $("outlook").replaceChildren(...(outlook?.moves ?? []).map((x) => element("span", `${SIGNS[x]} ${x}`)));
}

function askForPreview() {
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => $("send").disabled || send({ do: "preview", ...draft() }), PREVIEW_DELAY_MS);
}

function edited() {
  if (!hasDraft()) answering = state.question?.number ?? null;
  $("notice").textContent = "";
  askForPreview();
  render();
}

function clearDraft() {
  $("words").value = "";
  shownMoves = [];
  answering = null;
}

$("launch").onsubmit = (event) => {
  event.preventDefault();
  send({ do: "start", category: $("category").value, budget: $("budget").valueAsNumber });
};
$("reply").onsubmit = (event) => {
  event.preventDefault();
  send({ do: "send", question: state.question?.number ?? answering, ...draft() });
  answering = null;
};
$("decline").onclick = () => send({ do: "send", question: state.question.number, text: "" });
$("correct").onclick = ({ target }) => {
  if (target.tagName !== "BUTTON") return;
  if (!target.value) shownMoves.pop();
  else if (shownMoves.at(-1) !== "stop") shownMoves.push(target.value);
  edited();
};
for (const verb of ["cancel", "stop", "resume"]) $(verb).onclick = () => send({ do: verb });
$("words").onbeforeinput = () => {
  if (!hasDraft()) answering = state.question?.number ?? null;
};
$("words").oninput = edited;
$("truth").onchange = window.onresize = render;
connect();

// The table: it draws what the server sends, and times the player's presses.

import { byId, card, html, icon, plural, put } from "./dom.js";
import { tell } from "./words.js";

const PILE_SHOWN = 4;
const STRAY_PRESS_MS = 400; // a press this soon after play has halted was meant for a card

let view, send, drawnAt, pressed;

const atTable = () => view && !byId("table").hidden && !byId("menu").open;

export function silenceSoFar() {
  if (view?.phase !== "play") return {};
  return { silence: view.silence, waited: (performance.now() - drawnAt) / 1000 };
}

function press(action) {
  if (!atTable() || view.phase !== "play" || pressed || !view.may.includes(action)) return;
  const moment = silenceSoFar();
  if (moment.waited < view.reaction) return;
  send({ type: "press", action, card: view.hand[0] ?? null, ...moment });
  pressed = { action, card: view.hand[0] };
  byId("table").dataset.pressed = action;
}

function pressMain() {
  if (!atTable()) return;
  if (view.phase === "play") return press("play");
  if (performance.now() - drawnAt < STRAY_PRESS_MS) return;
  if (view.phase === "over") choose("continue");
  else if (!view.ready[view.seat]) choose("ready");
}

const choose = (choice) => send({ type: "choice", screen: "table", choice });

// In play, a press counts as the finger lands. Elsewhere it counts as it lifts, or the lift would
// click on the next screen. A click without a pointer is a keyboard's.
function onPress(element, action) {
  let landedIn;
  element.addEventListener("pointerdown", (event) => {
    landedIn = view.phase;
    if (event.button === 0 && landedIn === "play") action();
  });
  element.addEventListener("click", (event) => {
    if (event.detail === 0 || (landedIn === view.phase && landedIn !== "play")) action();
  });
}

export function listenAtTable(sender) {
  send = sender;
  const keys = { " ": pressMain, s: () => press("stop"), v: () => press("raise_hand") };
  onPress(byId("main-button"), pressMain);
  onPress(byId("stop-button"), keys.s);
  onPress(byId("star-button"), keys.v);
  onPress(byId("sacrifice-button"), () => press("sacrifice"));
  byId("leave").addEventListener("click", () => choose("leave"));
  addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    if (!action || !atTable() || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  addEventListener("keyup", (event) => event.key === " " && atTable() && event.preventDefault());
}

export function drawTable(latest) {
  const moved = latest.step !== view?.step;
  const begins = moved || latest.phase !== view.phase || latest.silence !== view.silence;
  const heldBack = pressed?.action === "play" && moved && latest.hand[0] === pressed.card;
  view = latest;
  if (begins) {
    drawnAt = performance.now();
    pressed = null;
  }
  const { phase, step, silence = "" } = view;
  Object.assign(byId("table").dataset, { phase, step, silence, pressed: pressed?.action ?? "" });
  const { headline, detail, mood } = tell(view, heldBack);
  byId("table").dataset.mood = mood ?? "";
  put(byId("headline"), headline);
  put(byId("detail"), detail);
  drawHeader();
  put(byId("partners"), view.names.map((name, seat) => seat !== view.seat && partner(name, seat)));
  drawPile(moved);
  drawHand();
  drawButtons();
}

function drawHeader() {
  const title = view.practice ? "Practice" : `${view.blind ? "Blind level" : "Level"} ${view.level}`;
  put(byId("level"), title, !view.practice && html("small", {}, ` of ${view.last_level}`));
  for (const [id, one, count] of [["lives", "life", view.lives], ["stars", "star", view.stars]]) {
    put(byId(id), Array.from({ length: count }, () => icon(one)));
    byId(id).setAttribute("aria-label", plural(count, one, id));
  }
}

function statusOf(seat) {
  if (view.phase === "focus") {
    const isAgent = seat >= view.people;
    if (!isAgent && !view.present[seat]) return { kind: "away", status: "away" };
    if (isAgent || view.ready[seat]) return { kind: "ready", status: [icon("palm"), "ready"] };
  }
  if (view.raised[seat]) return { kind: "votes", status: [icon("star"), "votes"] };
  return { kind: "", status: view.held[seat] ? plural(view.held[seat], "card") : "no cards" };
}

function partner(name, seat) {
  const { kind, status } = statusOf(seat);
  return html(
    "div",
    { class: `partner ${kind}` },
    html("div", { class: "backs" }, Array.from({ length: view.held[seat] }, () => card(null))),
    html("bdi", { class: "name" }, name),
    html("div", { class: "status" }, status),
  );
}

function drawPile(moved) {
  const ended = view.phase !== "play" && view.news?.ended;
  const { pile, discards } = ended || view;
  const lands = moved && view.news?.kind === "card";
  const from = view.news?.seat === view.seat ? "from-me" : "from-them";
  const shown = pile.slice(-PILE_SHOWN);
  const cards = ended
    ? pile.map((value, at) => card(value, value < pile[at - 1] ? "wrong" : ""))
    : shown.map((value, at) => card(value, at < shown.length - 1 ? "" : `top ${lands ? from : ""}`));
  byId("pile").className = ended ? `spread ${pile.length > 12 ? "long" : ""}` : "";
  put(byId("pile"), cards.length || ended ? cards : html("span", { class: "card top slot" }, "pile"));
  const fresh = view.phase !== "play" ? (view.news?.set_aside ?? []).map(([, value]) => value) : [];
  const kind = view.news?.mistake ? "wrong" : "fresh";
  const aside = discards.map((value) => card(value, fresh.includes(value) ? kind : ""));
  put(byId("aside"), aside.length > 0 && [html("span", { class: "label" }, "set aside"), aside]);
}

function drawHand() {
  const [lowest, ...rest] = view.hand;
  if (!lowest) return put(byId("hand"), html("span", { class: "label" }, "No cards left"));
  const first = card(lowest, "lowest");
  onPress(first, () => press("play"));
  put(byId("hand"), first, rest.length > 0 && html("div", { class: "rest" }, rest.map((c) => card(c))));
}

function drawButtons() {
  const playing = view.phase === "play";
  const may = (action) => playing && view.may.includes(action);
  const ready = view.phase === "focus" && view.ready[view.seat];
  const label = {
    focus: [icon("palm"), ready ? "Your hand is down" : "Hand on the table"],
    play: view.hand.length ? `Play ${view.hand[0]}` : "Wait for the others",
    over: view.practice ? "On to the real game" : "Continue",
  }[view.phase];
  put(byId("main-button").firstChild, label);
  byId("main-button").disabled = playing ? !may("play") : ready;
  byId("stop-button").disabled = !may("stop");
  byId("star-button").disabled = !may("raise_hand");
  byId("star-button").setAttribute("aria-pressed", view.raised[view.seat]);
  for (const id of ["stop-button", "star-button"]) byId(id).hidden = !view.signalling;
  byId("sacrifice-button").hidden = !may("sacrifice");
  byId("leave").hidden = view.phase === "over" || Boolean(view.study);
  const limited = view.signalling && view.signals !== null && view.phase !== "over";
  const left = plural(view.signals, "stop or vote", "stops or votes");
  put(byId("signals"), limited && `${left} left in this level`);
}

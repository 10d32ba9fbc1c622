// After a game: everyone's pace, and a timeline of each level.

import { html, plural, svg } from "./dom.js";

const WIDTH = 300, HEIGHT = 170;
const LEFT = 30, RIGHT = 16, TOP = 18, BOTTOM = 24; // margins
const LABEL_ROOM = 20;

export function review(screen, buttons) {
  const names = screen.names.map((name, seat) => (seat === screen.seat ? "You" : name));
  const key = (kind, label) => html("li", {}, html("i", { class: kind }), html("bdi", {}, label));
  return [
    html("h1", {}, screen.won ? "You won" : `${plural(screen.levels_cleared, "level")} cleared`),
    html(
      "p",
      { class: "lead" },
      screen.won && `${plural(screen.levels_cleared, "level")} cleared, with `,
      `${plural(screen.mistakes, "mistake")}. ${verdict(screen)}`,
    ),
    buttons,
    screen.paces.some(Boolean) && [
      html("h2", {}, "Pace"),
      html("p", { class: "small" }, "The wait for a card 10 above the pile, judged by the cards that each of you played while others held some."),
      paces(screen.paces, names),
    ],
    screen.levels.length > 0 && [
      html("h2", {}, "Timeline"),
      html("p", { class: "small" }, "Each card against the time when it was played. A team in step draws one smooth line."),
      html("ul", { class: "key" }, names.map((name, seat) => key(`seat-${seat}`, name)), key("aside", "set aside"), key("mistake", "mistake")),
      html("div", { class: "timelines" }, screen.levels.map((level) => timeline(level, names))),
    ],
  ];
}

function verdict({ paces, seat, names }) {
  const others = paces.filter((pace, at) => pace && at !== seat);
  if (!paces[seat] || !others.length) return "Too few cards were played to compare your pace.";
  const theirs = others.reduce((sum, pace) => sum + pace.seconds, 0) / others.length;
  const ratio = paces[seat].seconds / theirs;
  const partners = names.length > 2 ? "your partners" : "your partner";
  if (Math.abs(Math.log(ratio)) < 0.15) return `You kept much the same pace as ${partners}.`;
  return ratio > 1
    ? `You waited ${ratio.toFixed(1)} times as long as ${partners}.`
    : `You were ${(1 / ratio).toFixed(1)} times as quick as ${partners}.`;
}

function paces(all, names) {
  const longest = Math.max(...all.map((pace) => pace?.seconds ?? 0));
  const row = (pace, seat) => [
    html("bdi", {}, names[seat]),
    html("div", { class: `bar seat-${seat}`, "--share": (pace?.seconds ?? 0) / longest }),
    html("span", {}, pace ? `${pace.seconds.toFixed(1)} s` : "–", html("small", {}, ` ${plural(pace?.cards ?? 0, "card")}`)),
  ];
  return html("div", { class: "paces" }, all.map(row));
}

function timeline({ level, blind, events }, names) {
  const length = Math.max(Math.ceil(events.at(-1).at), 1);
  const x = (at) => LEFT + (at / length) * (WIDTH - LEFT - RIGHT);
  const y = (card) => HEIGHT - BOTTOM - (card / 100) * (HEIGHT - TOP - BOTTOM);
  const text = (words, x, y, anchor, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, words);
  const cards = events.filter((event) => event.card);
  const crowded = (at, card) =>
    cards.some((e) => e.at > at && Math.hypot(x(e.at) - x(at), y(e.card) - y(card)) < LABEL_ROOM);
  const marks = ({ at, kind, seat, card, set_aside, mistake }) => [
    kind !== "card" && svg("use", { href: `#${kind}`, class: kind, x: x(at) - 6, y: 0, width: 12, height: 12 }),
    set_aside.map(([holder, lost]) =>
      svg("circle", { class: `aside seat-${holder}`, cx: x(at), cy: y(lost), r: 3.5 }, svg("title", {}, `${names[holder]}: ${lost}, set aside`)),
    ),
    mistake && svg("circle", { class: "mistake", cx: x(at), cy: y(card ?? 0), r: 8.5 }),
    card && svg("circle", { class: `seat-${seat}`, cx: x(at), cy: y(card), r: 4.5 }, svg("title", {}, `${names[seat]}: ${card} after ${at} s`)),
    card && !crowded(at, card) && text(card, x(at) - 5, y(card) - 11, "middle", "value"),
  ];
  const title = `${blind ? "Blind level" : "Level"} ${level}`;
  return html(
    "figure",
    {},
    html("figcaption", {}, title),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: ${cards.map((e) => e.card).join(", ")}` },
      [0, 50, 100].map((card) => [
        svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(card), y2: y(card) }),
        text(card, LEFT - 7, y(card) + 4, "end"),
      ]),
      text("0 s", LEFT, HEIGHT - 6, "start"),
      text(`${length} s`, WIDTH - RIGHT, HEIGHT - 6, "end"),
      svg("polyline", { points: [{ at: 0, card: 0 }, ...cards].map((e) => `${x(e.at)},${y(e.card)}`).join(" ") }),
      events.map(marks),
    ),
  );
}

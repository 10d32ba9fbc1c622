// Every screen but the table.

import { byId, card, html, icon, listed, plural, put } from "./dom.js";
import { review } from "./review.js";

const button = (label, click, kind = "") => html("button", { type: "button", class: kind, click }, label);
const buttons = (...all) => html("div", { class: "buttons" }, all);
const notice = (text) => text && html("p", { class: "notice", role: "alert" }, text);
const rule = (picture, lead, text) =>
  html("li", {}, html("span", { class: "picture" }, picture), html("p", {}, html("b", {}, lead), text));

// The server refuses a text that is too long, or that holds half of a character.
const fitted = (text, longest) => text.slice(0, longest).replace(/\p{Surrogate}/gu, "");

const introduction = () => [
  html("div", { class: "fan", "aria-hidden": "true" }, [7, 26, 51, 74, 98].map((value) => card(value))),
  html("h1", {}, "The Mind"),
  html("p", { class: "lead" }, "A card game that you win together, by timing alone."),
  html(
    "ul",
    { class: "rules" },
    rule(card(1), "Play in rising order. ", "Everyone holds secret cards from 1 to 100. They all go on one pile, lowest first."),
    rule(icon("palm"), "No turns, no talking. ", "The higher your card, the longer you wait. Play when it feels right."),
    rule(icon("life"), "Don't skip a card. ", "If someone still holds a lower one, the team loses a life."),
  ),
];

function storedName(name) {
  try {
    if (name) localStorage.setItem("themind-name", name);
    return localStorage.getItem("themind-name");
  } catch {
    return name;
  }
}

function welcome(screen, choose) {
  const name = html("input", {
    id: "name",
    maxlength: screen.longest_name,
    value: storedName(screen.name),
    placeholder: "Optional",
    autocomplete: "off",
    keydown: (event) => event.key === "Enter" && go("play")(),
  });
  const go = (choice) => () => choose(choice, { name: fitted(name.value, screen.longest_name) });
  const others = screen.people > 1 ? [plural(screen.people - 1, "other person", "other people")] : [];
  const agents = screen.agents.map((agent) => `the agent ${agent}`);
  return [
    introduction(),
    notice(screen.notice),
    html("label", { class: "field" }, "Your name", name),
    buttons(button("Try a practice round", go("practise"), "primary"), button("Play", go("play"))),
    html(
      "p",
      { class: "small" },
      `You play with ${listed([...others, ...agents])}. Games are saved on the host's computer. `,
      "The Mind is a game by Wolfgang Warsch; this is an unaffiliated version for research.",
    ),
  ];
}

function copyable(id, text, label) {
  const field = html("input", { id, readonly: true, value: text, "aria-label": label });
  const copy = button("Copy", () => {
    field.select();
    if (document.execCommand("copy")) put(copy, "Copied"); // the clipboard API needs https
  }, "primary");
  return html("div", { class: "copyable" }, field, copy);
}

function lobby({ invitation, names, people, agents }, choose) {
  const seat = (name, kind) => html("li", { class: kind }, html("bdi", {}, name));
  const free = people - names.length;
  return [
    html("h1", {}, `Waiting for ${free} more`),
    html("p", { class: "lead" }, "Send this link to whoever plays with you."),
    copyable("invitation", invitation, "Invitation link"),
    html(
      "ul",
      { class: "seats" },
      [...names, ...agents].map((name) => seat(name, "")),
      Array.from({ length: free }, () => seat("Free seat", "free")),
    ),
    buttons(button("Back", () => choose("home"), "quiet")),
  ];
}

// Lines that were wrapped in the organiser's file run on, but the items of a list do not.
const paragraphs = (text) =>
  text.split(/\n\s*\n/).map((part) => html("p", {}, part.replace(/\n(?!\s*([-*•]|\d+[.)]) )/g, " ")));

const consent = ({ title, text }, choose) => [
  html("h1", {}, title),
  html("div", { class: "consent" }, paragraphs(text)),
  buttons(button("I agree", () => choose("agree"), "primary"), button("I do not agree", () => choose("decline"))),
];

const instructions = ({ practice }, choose) => [
  introduction(),
  buttons(button(practice ? "Start the practice round" : "Start", () => choose("continue"), "primary")),
];

const message = ({ title, text, button: label }, choose) => [
  html("h1", {}, title),
  html("p", { class: "lead" }, text),
  label && buttons(button(label, () => choose("continue"), "primary")),
];

function question({ name, text, kind, points, low, high }, longest) {
  const point = (_, at) =>
    html("label", {}, html("input", { type: "radio", name, value: at + 1, required: true }), at + 1);
  const answer =
    kind === "text"
      ? html("textarea", { name, maxlength: longest, rows: 3, "aria-label": text, placeholder: "Optional" })
      : [
          html("div", { class: "scale" }, Array.from({ length: points }, point)),
          html("div", { class: "ends" }, html("span", {}, low), html("span", {}, high)),
        ];
  return html("fieldset", {}, html("legend", {}, text), answer);
}

function questions(screen, choose) {
  function submit(event) {
    event.preventDefault();
    const given = new FormData(event.target);
    const answer = ({ name, kind }) => [
      name,
      kind === "text" ? fitted(given.get(name), screen.longest_answer) : Number(given.get(name)),
    ];
    choose("answer", { answers: Object.fromEntries(screen.questions.map(answer)) });
  }
  return [
    html("h1", {}, screen.title),
    notice(screen.notice),
    html(
      "form",
      { submit },
      screen.questions.map((one) => question(one, screen.longest_answer)),
      buttons(html("button", { class: "primary" }, "Continue")),
    ),
  ];
}

const done = ({ code }) => [
  html("h1", {}, "Thank you"),
  html("p", { class: "lead" }, "You have finished. This is your completion code:"),
  copyable("code", code, "Completion code"),
];

const refused = ({ reason }) => [
  html("h1", {}, "Sorry"),
  html("p", { class: "lead", role: "alert" }, reason),
  buttons(button("Try again", () => location.reload(), "primary")),
];

function reviewed(screen, choose) {
  const labels = { again: "Play again", home: "Back to the start", continue: "Continue" };
  const choices = screen.buttons.map((one, at) => button(labels[one], () => choose(one), at ? "" : "primary"));
  return review(screen, buttons(choices));
}

const SHEETS = { welcome, lobby, consent, instructions, message, questions, done, refused, review: reviewed };

let drawn;

export function drawSheet(screen, choose) {
  const before = drawn;
  drawn = JSON.stringify(screen);
  // A reconnection sends the same screen again, which must not wipe a half-filled form.
  if (drawn === before && screen.screen === "questions") return;
  put(byId("sheet"), SHEETS[screen.screen]?.(screen, choose));
  scrollTo(0, 0);
}

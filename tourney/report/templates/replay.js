"use strict";
const game = JSON.parse(document.getElementById("game").textContent);
const byId = (id) => document.getElementById(id);
const SIGNS = { r: "♥", b: "◆", k: "♠", o: "●" };
const COLOURS = { r: "red", b: "blue", k: "black", o: "orange" };
// Seen from above, counterclockwise from seat 0.
const PLACES = { 2: ["bottom", "top"], 3: ["bottom", "right", "left"], 4: ["bottom", "right", "top", "left"] };

// A step is a round's deal (turn -1) or the position after one of its turns.
const steps = game.rounds.flatMap((round, number) =>
  [-1, ...round.turns.keys()].map((turn) => ({ number, turn })));
let current = 0;
let timer = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function tile(word) {
  const name = word.replace("*", "");
  const joker = name.startsWith("j");
  const face = joker ? name.slice(2) : name;
  const sign = (joker && face ? "★" : "") + (SIGNS[face[0]] ?? "");
  const made = element("span", `tile ${face[0] ?? ""}`, face.slice(1) || "★", element("small", "", sign));
  made.classList.toggle("joker", joker);
  made.classList.toggle("new", word.endsWith("*"));
  made.dataset.tile = name;
  made.title = [joker && "joker", face && `${COLOURS[face[0]]} ${face.slice(1)}`].filter(Boolean).join(" as ");
  return made;
}

const words = (text) => text.split(" ").filter(Boolean);
const signed = (points) => (points > 0 ? `+${points}` : `${points}`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const who = (seat) => `${game.seats[seat]} (seat ${seat})`;

function caption(round, number, count) {
  if (count < 0) {
    const draws = round.start_draws.map((draw) => draw.map((word) => word ?? "-").join(" ")).join(", then ");
    return `Round ${number} is dealt. The draw for the start: ${draws}. ${who(round.starter)} starts.`;
  }
  const turn = round.turns[count];
  const deeds = [];
  if (turn.laid.length) deeds.push(`lays ${turn.laid.join(" ")}`);
  if (turn.drew.length) deeds.push(`draws ${turn.drew.join(" ")}`);
  let text = `Turn ${count}: ${who(turn.seat)} ${deeds.join(" and ") || "passes"}.`;
  if (turn.fault) text += ` FAULT: ${turn.fault}.`;
  if (turn.penalty) text += " PENALTY: more could have been laid.";
  if (count === round.turns.length - 1) {
    text += ` ${round.end === "blocked" ? "The round is blocked. " : ""}${who(round.winner)} wins the round.`;
  }
  return text;
}

function player(round, count, seat) {
  const turn = round.turns[count];
  const rack = turn ? words(turn.racks[seat]) : [...round.racks[seat]];
  for (const drawn of turn?.seat === seat ? turn.drew : []) rack[rack.lastIndexOf(drawn)] += "*";
  const over = count === round.turns.length - 1;
  const total = round.cumulative[seat] - (over ? 0 : round.scores[seat]);
  const opened = round.turns.slice(0, count + 1).some((past) => past.seat === seat && past.laid.length);
  const facts = [`score ${signed(total)}${over ? ` (${signed(round.scores[seat])} this round)` : ""}`,
    counted(rack.length, "tile"), ...(opened ? [] : ["not opened"])];
  const made = element("section", "player", element("h2", "", who(seat)), element("p", "", facts.join(" · ")),
    element("div", "rack", ...rack.map(tile)));
  made.classList.toggle("moving", turn?.seat === seat);
  made.dataset.seat = seat;
  made.style.gridArea = PLACES[game.seats.length][seat];
  return made;
}

function show(step) {
  current = Math.max(0, Math.min(steps.length - 1, step));
  const { number, turn: count } = steps[current];
  const round = game.rounds[number];
  const turn = round.turns[count];
  const drawn = round.turns.slice(0, count + 1).reduce((sum, past) => sum + past.drew.length, 0);
  byId("table").replaceChildren(...(turn?.table ?? []).map((meld) => element("div", "meld", ...words(meld).map(tile))));
  byId("pool").textContent = `Pool: ${counted(round.pool.length - drawn, "tile")}`;
  byId("room").replaceChildren(byId("felt"), ...game.seats.map((_, seat) => player(round, count, seat)));
  byId("caption").textContent = caption(round, number, count);
  byId("caption").classList.toggle("alarm", Boolean(turn?.fault || turn?.penalty));
  byId("scrub").value = current;
  byId("round").value = number;
  if (current === steps.length - 1) setPlaying(false);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(() => show(current + 1), 800) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function showRound(number) {
  const start = steps.findIndex((step) => step.number === Math.max(0, number));
  show(start < 0 ? steps.length : start);
}

const KEYS = {
  ArrowLeft: () => show(current - 1),
  ArrowRight: () => show(current + 1),
  ArrowUp: () => showRound(steps[current].number - 1),
  ArrowDown: () => showRound(steps[current].number + 1),
  Home: () => show(0),
  End: () => show(steps.length),
  " ": () => setPlaying(timer === null),
};
document.addEventListener("keydown", (event) => {
  if (KEYS[event.key] && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
byId("back").onclick = KEYS.ArrowLeft;
byId("next").onclick = KEYS.ArrowRight;
byId("play").onclick = KEYS[" "];
byId("scrub").max = steps.length - 1;
byId("scrub").oninput = (event) => show(Number(event.target.value));
byId("round").append(...game.rounds.map((_, number) => new Option(`Round ${number}`, number)));
byId("round").onchange = (event) => showRound(Number(event.target.value));
show(0);

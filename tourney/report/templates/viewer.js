// The replay viewer. The address holds the position: #game=7&round=0&turn=12, where turn -1 is the deal.
const byId = (id) => document.getElementById(id);
const games = JSON.parse(byId("games").textContent);
const alone = !byId("report");
const MOST_SHOWN = 10;  // A caption counts more tiles than this.
const MARGIN = 6;  // Pixels.
const ENDS = { blocked: " (blocked)", forfeit: " (forfeited)" };
let at = null;
let timer = null;
let reportScroll = 0;
let cached = {};

const signed = (points) => (points > 0 ? `+${points}` : `${points}`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const bare = (meld) => meld.replaceAll("*", "");
const order = (word) => (word === "j" ? 99 : 13 * "rbko".indexOf(word[0]) + Number(word.slice(1)));

// The table is a grid of half tiles. A meld keeps its cells for as long as it is untouched.
function placed(melds, meld, near, columns) {
  const width = 2 * words(meld).length + 1;
  const fits = (row, column) => column + width <= columns + 1 && melds.every((other) =>
    other.row !== row || other.column + other.width <= column || column + width <= other.column);
  const spots = near ? [0, 2, 4].map((shift) => [near.row, near.column - shift]) : [];
  let spot = spots.find(([row, column]) => column >= 0 && fits(row, column));
  for (let cell = 0; !spot; cell++) {
    if (fits(Math.floor(cell / columns), cell % columns)) spot = [Math.floor(cell / columns), cell % columns];
  }
  return { meld, width, row: spot[0], column: spot[1] };
}

function tableAfter(before, turn, columns) {
  const melds = before.map((old) => ({ ...old, meld: bare(old.meld), made: false }));
  const gone = (turn.gone ?? []).map((meld) => melds.splice(melds.findIndex((old) => old.meld === meld), 1)[0]);
  const shared = (old, meld) => words(old.meld).filter((word) => words(bare(meld)).includes(word)).length;
  for (const meld of turn.made ?? []) {
    const near = gone.filter((old) => shared(old, meld)).sort((a, b) => shared(b, meld) - shared(a, meld))[0];
    melds.push({ ...placed(melds, meld, near, columns), made: true });
  }
  const grown = (old) => turn.made.some((meld) => shared(old, meld) === words(old.meld).length);
  return { melds, broken: gone.filter((old) => !grown(old)).map((old) => old.meld) };
}

// The position at the deal and after each turn.
function positions(round, columns) {
  const pool = words(round.pool);
  const all = [{ racks: round.racks.map(words), melds: [], broken: [], pool: pool.length, opened: [] }];
  round.turns.forEach((given, count) => {
    const turn = typeof given === "number" ? { drawn: given } : given;
    const last = all[count];
    const seat = (round.starter + count) % round.racks.length;
    const drew = pool.splice(0, turn.drawn ?? 0);
    const rack = [...last.racks[seat], ...drew].sort((a, b) => order(a) - order(b));
    for (const word of words(turn.laid)) rack.splice(rack.indexOf(word.split("=")[0]), 1);
    all.push({
      turn, seat, drew, pool: pool.length,
      racks: last.racks.map((other, place) => (place === seat ? rack : other)),
      opened: turn.laid ? [...last.opened, seat] : last.opened,
      ...tableAfter(last.melds, turn, columns),
    });
  });
  return all;
}

function caption(game, round, now) {
  const who = (seat) => `${game.seats[seat]} (seat ${seat})`;
  const shown = (some, kind) => (some.length > MOST_SHOWN ? counted(some.length, "tile") : element("span", `tiles ${kind}`, ...some.map(tile)));
  if (!now.turn) {
    const draws = round.draws.flatMap((draw, count) => [count ? " then " : "", shown(draw.filter(Boolean), "")]);
    return [`Round ${at.round} is dealt. The draw for the start: `, ...draws, ` ${who(round.starter)} starts.`];
  }
  const { turn, drew } = now;
  const last = at.turn === round.turns.length - 1;
  const parts = [`Turn ${at.turn}: ${who(now.seat)} `];
  if (turn.laid) parts.push("lays ", shown(words(turn.laid), "laid"), drew.length ? " and " : "");
  if (drew.length) parts.push("draws ", shown(drew, "drawn"));
  if (!turn.laid && !drew.length) parts.push(last && round.end === "forfeit" ? "forfeits the round" : "passes");
  parts.push(".");
  for (const [before, after] of turn.renamed ?? []) parts.push(" The joker ", shown([before], ""), " is now ", shown([after], ""), ".");
  if (turn.fault) parts.push(` FAULT: ${turn.fault}.`);
  if (turn.added) parts.push(" Nobody may hold back, so the engine added ", shown(words(turn.added), "added"), ".");
  if (turn.note) parts.push(" ", element("em", "note", `Note: ${turn.note}.`));
  if (turn.penalty) parts.push(" PENALTY: more could have been laid.");
  if (last) parts.push(` ${round.end === "blocked" ? "The round is blocked. " : ""}${who(round.winner)} wins the round, with ${signed(round.scores[round.winner])} points.`);
  if (last && at.round === game.rounds.length - 1) parts.push(" ", element("strong", "", game.result));
  return parts;
}

function player(game, now, seat, total) {
  const rack = [...now.racks[seat]];
  for (const drawn of now.seat === seat ? now.drew : []) rack[rack.lastIndexOf(drawn)] += "*";
  const facts = [`score ${signed(total)}`, counted(rack.length, "tile"), ...(now.opened.includes(seat) ? [] : ["not opened"])];
  const made = element("section", "player", element("h2", "", `${game.seats[seat]} (seat ${seat})`),
    element("p", "", facts.join(" · ")), element("div", "rack", ...rack.map(tile)));
  made.classList.toggle("moving", (now.seat ?? game.rounds[at.round].starter) === seat);
  made.dataset.seat = seat;
  return made;
}

function scoreSheet(game, done, totals) {
  const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const rounds = done.map((round, number) => row("td", `Round ${number}${ENDS[round.end] ?? ""}`,
    ...round.scores.map((score, seat) => `${seat === round.winner ? "✓ " : ""}${signed(score)}`)));
  const won = game.seats.map((_, seat) => done.filter((round) => round.winner === seat).length);
  const head = row("th", "Score sheet", ...game.seats);
  game.seats.forEach((name, seat) => { head.cells[seat + 1].title = name; });
  const table = element("table", "", head, ...rounds, row("th", "Total", ...totals.map(signed)), row("th", "Rounds won", ...won));
  return done.length === game.rounds.length ? [table, element("p", "", `Result: ${game.result}`)] : [table];
}

function draw() {
  const game = games[at.game];
  const round = game.rounds[at.round];
  const table = byId("table");
  const half = parseFloat(getComputedStyle(table).gridAutoColumns);
  const columns = Math.max(26, Math.floor(table.clientWidth / half));
  if (cached.round !== round || cached.columns !== columns) cached = { round, columns, all: positions(round, columns) };
  const now = cached.all[at.turn + 1];
  const done = game.rounds.slice(0, at.round + (at.turn === round.turns.length - 1));
  const totals = game.seats.map((_, seat) => done.reduce((sum, past) => sum + past.scores[seat], 0));
  table.replaceChildren(...now.melds.map(({ meld, row, column, width, made }) => {
    const drawn = element("div", made ? "meld made" : "meld", ...tiles(meld));
    drawn.style.gridArea = `${row + 1} / ${column + 1} / span 1 / span ${width - 1}`;
    return drawn;
  }));
  byId("broken").replaceChildren(...(now.broken.length ? ["Broken up: "] : []), ...now.broken.map((meld) => element("span", "tiles", ...tiles(meld))));
  byId("pool").textContent = `Pool: ${counted(now.pool, "tile")}`;
  byId("room").replaceChildren(byId("felt"), ...game.seats.map((_, seat) => player(game, now, seat, totals[seat])));
  // On a phone the mover's rack is above the table, and has room for the round's largest.
  const largest = Math.max(...cached.all.flatMap((position) => position.racks.map((rack) => rack.length)));
  const inRow = Math.floor((document.querySelector(".rack").clientWidth - 8) / (2 * half));
  byId("room").style.setProperty("--rack-rows", Math.ceil(largest / inRow));
  byId("caption").replaceChildren(...caption(game, round, now));
  byId("caption").classList.toggle("alarm", Boolean(now.turn?.fault || now.turn?.penalty));
  byId("sheet").replaceChildren(...scoreSheet(game, done, totals));
  Object.assign(byId("scrub"), { max: round.turns.length, value: at.turn + 1 });
  byId("round").value = at.round;
  if (done.length === game.rounds.length) setPlaying(false);
}

// On a small screen, scrolls just so far that the tiles which were laid or drawn are in sight.
function reveal() {
  const onTable = [...document.querySelectorAll("#table .new")];
  const boxes = (onTable.length ? onTable : [...document.querySelectorAll(".moving .new")]).map((one) => one.getBoundingClientRect());
  if (!boxes.length || !matchMedia("(max-width: 860px), (max-height: 500px)").matches) return;
  const hiddenBelow = Math.max(...boxes.map((box) => box.bottom)) + MARGIN - innerHeight;
  const roomAbove = Math.min(...boxes.map((box) => box.top)) - MARGIN - byId("bar").getBoundingClientRect().bottom;
  scrollBy(0, Math.min(Math.max(0, hiddenBelow), roomAbove));
}

function go(number, turn) {
  const rounds = games[at.game].rounds;
  at.round = clamp(number, 0, rounds.length - 1);
  at.turn = clamp(turn, -1, rounds[at.round].turns.length - 1);
  draw();
  reveal();
  // Browsers limit how often a page may change its address, and a held key would pass that.
  clearTimeout(go.waiting);
  const from = location.hash;
  const note = () => {
    if (location.protocol === "about:") return; // In a notebook, the page has no address.
    if (location.hash !== from) return; // The reader has just left, and the event is on its way.
    go.noted = Date.now();
    history.replaceState(null, "", `#game=${at.game}&round=${at.round}&turn=${at.turn}`);
  };
  if (Date.now() - (go.noted ?? 0) > 300) note(); else go.waiting = setTimeout(note, 120);
}

function step(by) {
  const rounds = games[at.game].rounds;
  if (at.turn + by < -1 && at.round > 0) go(at.round - 1, Infinity);
  else if (at.turn + by >= rounds[at.round].turns.length && at.round + 1 < rounds.length) go(at.round + 1, -1);
  else go(at.round, at.turn + by);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(() => step(1), 800) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const key = alone ? Object.keys(games)[0] : asked.get("game");
  const open = Object.hasOwn(games, key);
  if (open && !at) reportScroll = scrollY;
  clearTimeout(go.waiting);
  setPlaying(false);
  byId("viewer").hidden = !open;
  byId("close").hidden = alone;
  document.body.classList.toggle("watching", open);
  if (!open) {
    if (at) scrollTo(0, reportScroll);
    at = null;
    return;
  }
  at = { game: key };
  byId("game-title").replaceChildren(`${games[key].title} `, element("small", "", `${games[key].rules} rules`));
  byId("round").replaceChildren(...games[key].rounds.map((_, number) => new Option(`Round ${number}`, number)));
  scrollTo(0, 0);
  go(parseInt(asked.get("round")) || 0, asked.has("turn") ? parseInt(asked.get("turn")) || 0 : -1);
}

// Whoever moves through the game by hand wants to look at it.
const pausing = (move) => (event) => {
  setPlaying(false);
  move(event);
};
const KEYS = {
  ArrowLeft: pausing(() => step(-1)),
  ArrowRight: pausing(() => step(1)),
  ArrowUp: pausing(() => go(at.round - 1, -1)),
  ArrowDown: pausing(() => go(at.round + 1, at.round + 1 < games[at.game].rounds.length ? -1 : Infinity)),
  Home: pausing(() => go(0, -1)),
  End: pausing(() => go(Infinity, Infinity)),
  " ": () => {
    const rounds = games[at.game].rounds;
    if (timer === null && at.round === rounds.length - 1 && at.turn === rounds.at(-1).turns.length - 1) go(0, -1);
    setPlaying(timer === null);
  },
};
document.addEventListener("keydown", (event) => {
  if (at && KEYS[event.key] && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!(event.repeat && event.key === " ")) KEYS[event.key]();
  }
});
// Otherwise Space would also press whichever button was clicked last.
document.addEventListener("keyup", (event) => at && event.key === " " && event.preventDefault());
byId("back").onclick = KEYS.ArrowLeft;
byId("next").onclick = KEYS.ArrowRight;
byId("play").onclick = KEYS[" "];
byId("scrub").oninput = pausing((event) => go(at.round, Number(event.target.value) - 1));
byId("round").onchange = pausing((event) => go(Number(event.target.value), -1));
addEventListener("hashchange", followAddress);
addEventListener("resize", () => at && draw());
followAddress();

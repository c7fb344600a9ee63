// A bot for Rummy Tourney. It reads a JSON object from each line of input, and answers with one.
// Standard error (console.error) is its log.
const { readSync, writeSync } = require("node:fs");

let jokerPoints = 50;
const send = (answer) => writeSync(1, JSON.stringify(answer) + "\n");

function handle(message) {
  if (message.type === "game") {
    // A new game: forget the last one. For randomness, use message.seed.
    jokerPoints = message.params.joker ?? message.rules.joker_points;
  } else if (message.type === "turn") {
    // Ask for the legal play of greatest weight. A negative weight holds a tile back.
    const weights = Object.create(null); // With keys that keep changing, this is quicker than {}.
    for (const tile of message.rack) weights[tile] = tile === "j" ? jokerPoints : Number(tile.slice(1));
    send({ ask: "best_play", weights });
  } else if (message.type === "answer") {
    send({ lay: message.laid });
  }
}

const buffer = Buffer.alloc(1 << 16);
let unread = "";
for (let size; (size = readSync(0, buffer)) > 0; ) {
  const lines = (unread + buffer.toString("latin1", 0, size)).split("\n");
  unread = lines.pop();
  for (const line of lines) handle(JSON.parse(line));
}

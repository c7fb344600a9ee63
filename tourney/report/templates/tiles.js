"use strict";

const SIGNS = { r: "♥", b: "◆", k: "♠", o: "●" };
const COLOURS = { r: "red", b: "blue", k: "black", o: "orange" };
const words = (text) => (text ?? "").split(" ").filter(Boolean);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// A tile from its notation. A * after it marks one that is new.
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

const tiles = (text) => words(text).map(tile);

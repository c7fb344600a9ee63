// Sphinx's own weights, but a flag's entry comes before the Python names that share its word.
var Scorer = {
  score: ([, title, , , score]) => score + (title.includes("> --") ? 20 : 0),
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};

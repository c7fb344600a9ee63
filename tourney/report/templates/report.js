// Searching, sorting and shortening the report's tables, and drawing its tiles.
const FIRST_ROWS = 20;

// Names are found whatever their case, accents, spaces, hyphens and underscores.
const folded = (text) => text.normalize("NFD").replace(/[\p{M}\s_-]/gu, "").toLowerCase();

function makeSortable(sheet) {
  const body = sheet.querySelector("tbody");
  const search = sheet.querySelector("input");
  const more = sheet.querySelector("button");
  const refresh = () => {
    const wanted = folded(search?.value ?? "");
    const limit = !more || more.hidden || wanted ? Infinity : FIRST_ROWS;
    let shown = 0;
    for (const row of body.rows) {
      const cells = [...row.cells].filter((cell) => !cell.querySelector("a, code"));
      row.hidden = !cells.some((cell) => folded(cell.textContent).includes(wanted)) || ++shown > limit;
    }
    const nothing = sheet.querySelector(".nothing");
    if (!nothing) return;
    nothing.hidden = shown > 0 || !wanted;
    nothing.textContent = nothing.hidden ? "" : `No row contains "${search.value.trim()}".`;
  };
  search?.addEventListener("input", refresh);
  more?.addEventListener("click", () => { more.hidden = true; refresh(); });
  sheet.querySelectorAll("th").forEach((title, column) => {
    const words = title.classList.contains("words");
    const text = (row) => row.cells[column].textContent;
    const size = (row) => Number(row.cells[column].dataset.size ?? 0);
    // Whoever is out, or has no figure here, stays at the end in either direction.
    const last = (row) => 2 * row.classList.contains("out") + (!words && !("size" in row.cells[column].dataset));
    const sort = () => {
      const rising = title.ariaSort ? title.ariaSort === "descending" : words;
      for (const other of sheet.querySelectorAll("th")) other.ariaSort = null;
      title.ariaSort = rising ? "ascending" : "descending";
      const order = (a, b) => (words ? text(a).localeCompare(text(b), "en", { numeric: true }) : size(a) - size(b));
      body.append(...[...body.rows].sort((a, b) => last(a) - last(b) || (rising ? order(a, b) : order(b, a))));
      refresh();
    };
    title.tabIndex = 0;
    title.addEventListener("click", sort);
    title.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  });
  refresh();
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let part = target; part; part = part.parentElement) if (part.tagName === "DETAILS") part.open = true;
  target?.scrollIntoView();
}

addEventListener("hashchange", unfoldTarget);
unfoldTarget();
document.querySelectorAll(".sortable").forEach(makeSortable);
for (const place of document.querySelectorAll("[data-tiles]")) place.replaceChildren(...tiles(place.dataset.tiles));

// Searching, sorting and shortening the report's tables, and drawing its tiles.
const FIRST_ROWS = 20;

function makeSortable(sheet) {
  const body = sheet.querySelector("tbody");
  const search = sheet.querySelector("input");
  const more = sheet.querySelector("button");
  const refresh = () => {
    const wanted = search?.value.trim().toLowerCase() ?? "";
    const limit = !more || more.hidden || wanted ? Infinity : FIRST_ROWS;
    let shown = 0;
    for (const row of body.rows) {
      const names = [...row.querySelectorAll(".name")].map((cell) => cell.textContent).join(" ");
      row.hidden = !names.toLowerCase().includes(wanted) || ++shown > limit;
    }
  };
  search?.addEventListener("input", refresh);
  more?.addEventListener("click", () => { more.hidden = true; refresh(); });
  sheet.querySelectorAll("th").forEach((title, column) => {
    const words = title.classList.contains("words");
    const text = (row) => row.cells[column].textContent;
    const size = (row) => Number(row.cells[column].dataset.size ?? 0);
    const sort = () => {
      const rising = title.ariaSort ? title.ariaSort === "descending" : words;
      for (const other of sheet.querySelectorAll("th")) other.ariaSort = null;
      title.ariaSort = rising ? "ascending" : "descending";
      const order = (a, b) => (words ? text(a).localeCompare(text(b), "en", { numeric: true }) : size(a) - size(b));
      body.append(...[...body.rows].sort((a, b) => (rising ? order(a, b) : order(b, a))));
      refresh();
    };
    title.tabIndex = 0;
    title.addEventListener("click", sort);
    title.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  });
  refresh();
}

document.querySelectorAll(".sortable").forEach(makeSortable);
for (const place of document.querySelectorAll("[data-tiles]")) place.replaceChildren(...tiles(place.dataset.tiles));

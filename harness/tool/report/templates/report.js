// Filtering and unfolding. The page reads in full without this script.
(() => {
  const [filters, search, show, expand, shown] =
      ["filters", "search", "show", "expand", "shown"].map((id) => document.getElementById(id));
  if (!filters) return;
  const scenarios = [...document.querySelectorAll(".scenario")].map((element) => ({
    element,
    tags: element.dataset.tags.split(" "),
    text: element.textContent.toLowerCase(),
  }));

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const {element, tags, text} of scenarios) {
      const wanted = !show.value || tags.includes(show.value);
      element.hidden = !wanted || !words.every((word) => text.includes(word));
    }
    for (const area of document.querySelectorAll(".area"))
      area.hidden = !area.querySelector(".scenario:not([hidden])");
    shown.value = `${scenarios.filter(({element}) => !element.hidden).length} of ${scenarios.length}`;
  }

  function showOnly(tag) {
    search.value = "";
    show.value = tag;
    filter();
  }

  function reveal(fragment) {
    const target = document.getElementById(fragment.slice(1));
    if (!target?.matches(".scenario")) return;
    if (target.hidden) showOnly("");
    target.open = true;
    target.scrollIntoView();
  }

  search.addEventListener("input", filter);
  show.addEventListener("change", filter);
  expand.addEventListener("click", () => {
    const open = expand.classList.toggle("expanded");
    expand.textContent = open ? "Collapse all" : "Expand all";
    for (const {element} of scenarios) element.open = open;
  });
  document.addEventListener("click", ({target}) => {
    const link = target.closest("a[href^='#']");
    if (link?.dataset.show) showOnly(link.dataset.show);
    else if (link) reveal(link.getAttribute("href"));
  });
  filters.hidden = false;
  filter();
  reveal(location.hash);
})();

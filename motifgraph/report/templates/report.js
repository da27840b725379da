"use strict";

function setUpListing(listing) {
  const holder = listing.querySelector(".items");
  const items = [...holder.children];
  const texts = new Map();
  const textOf = (item) => {
    if (!texts.has(item)) {
      const shown = [...item.children].map((part) => part.textContent).join(" ");
      texts.set(item, `${shown} ${item.dataset.text ?? ""}`.toLowerCase());
    }
    return texts.get(item);
  };
  const controls = listing.querySelector(".controls");

  function filter() {
    const words = controls.querySelector("[type=search]").value.toLowerCase().split(/\s+/).filter(Boolean);
    const facets = [...controls.querySelectorAll("[data-facet]")].filter((facet) => facet.value);
    const least = controls.querySelector("[data-least]");
    let count = 0;
    for (const item of items) {
      item.hidden = !(
        words.every((word) => textOf(item).includes(word)) &&
        facets.every((facet) => item.dataset[facet.dataset.facet] === facet.value) &&
        (!least || Number(item.dataset[least.dataset.least]) >= Number(least.value))
      );
      count += !item.hidden;
    }
    controls.querySelector("output").textContent = `${count} of ${items.length}`;
  }

  function sort(keyOf, direction) {
    const collator = new Intl.Collator("en", { numeric: true });
    const keyed = items.map((item) => [keyOf(item), item]);
    keyed.sort(([a], [b]) => (a === "") - (b === "") || direction * (isNaN(a - b) ? collator.compare(a, b) : a - b));
    holder.append(...keyed.map(([, item]) => item));
  }

  if (controls) {
    controls.addEventListener("input", filter);
    // Also after going back, when the browser restores what was typed.
    addEventListener("pageshow", () => setTimeout(filter));
    const order = controls.querySelector("[data-order]");
    const reorder = () => sort((item) => item.dataset[order.value], -1);
    order?.addEventListener("change", reorder);
    if (order) addEventListener("pageshow", () => setTimeout(() => order.selectedIndex && reorder()));
  }
  listing.querySelectorAll("thead th").forEach((heading, column, headings) => {
    heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
    heading.addEventListener("click", () => {
      const down = heading.ariaSort === "ascending";
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = down ? "descending" : "ascending";
      sort((row) => row.cells[column].textContent, down ? -1 : 1);
    });
  });
}

let library = null;

function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: document.body.dataset.viewer, integrity: document.body.dataset.integrity });
    Object.assign(script, { crossOrigin: "anonymous", onload: resolve, onerror: reject });
    document.head.append(script);
  });
  return library;
}

function showModels(stage, models) {
  const colours = { A: "#c2410c", C: "#1d4ed8", G: "#15803d", U: "#7e22ce" };
  const viewer = $3Dmol.createViewer(stage, { backgroundColor: "white", orthographic: true });
  models.forEach(([kinds, packed], rank) => {
    const steps = new DataView(Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0)).buffer);
    const lines = [...kinds].map((kind, atom) => {
      const place = [0, 2, 4].map((offset) => steps.getInt16(6 * atom + offset, true) / 50);
      return `${kind === "P" ? "P" : "C"} ${place.join(" ")}`;
    });
    const model = viewer.addModel(`${lines.length}\n\n${lines.join("\n")}\n`, "xyz");
    model.selectedAtoms({}).forEach((atom, index) => (atom.color = $3Dmol.CC.color(colours[kinds[index]] ?? "#a3aab5").getHex()));
    model.setStyle({}, { stick: { radius: rank ? 0.06 : 0.22 } });
  });
  viewer.zoomTo();
  viewer.render();
}

function setUpViewer(figure) {
  const [button, status, stage] = ["button", "[role=status]", ".stage"].map((name) => figure.querySelector(name));
  const picture = stage.firstElementChild;
  button.addEventListener("click", async () => {
    button.hidden = true;
    status.textContent = "Loading 3Dmol.js…";
    try {
      if (!navigator.onLine) throw new Error("offline");
      await loadLibrary();
      showModels(stage, JSON.parse(figure.querySelector("script").textContent));
      picture.remove();
      status.textContent = "Drag to turn, scroll to zoom.";
    } catch {
      [library, button.hidden] = [null, false];
      stage.replaceChildren(picture);
      status.textContent = "The 3D view needs a connection and WebGL.";
    }
  });
}

document.querySelectorAll(".listing").forEach(setUpListing);
document.querySelectorAll(".viewer").forEach(setUpViewer);

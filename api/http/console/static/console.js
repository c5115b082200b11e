// Every page works without this file.

// Keyboard shortcuts.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "j" || event.key === "k") {
    const stops = [...document.querySelectorAll("[data-stop]")];
    const here = stops.findIndex((stop) => stop.contains(document.activeElement));
    const next = stops[Math.max(0, here + (event.key === "j" ? 1 : -1))];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
    return;
  }
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    target.focus();
    if (target.matches("a")) target.click();
  }
});

// A form is posted once, and its button shows that it is at work.
document.addEventListener("submit", (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  const label = button?.lastChild, idle = label?.textContent;
  if (button?.dataset.busy) label.textContent = button.dataset.busy;
  const release = () => {
    form.ariaBusy = null;
    if (label) label.textContent = idle;
  };
  // The browser may come back to this page as it was left, or be stopped before it leaves.
  addEventListener("pageshow", release, { once: true });
  window.navigation?.addEventListener("navigateerror", release, { once: true });
});

// A note outlives a reload, and a service that is down. Only a review that was stored ends in a redirect.
const sent = sessionStorage.getItem("sent");
if (sent && performance.getEntriesByType("navigation")[0]?.redirectCount) sessionStorage.removeItem(sent);
sessionStorage.removeItem("sent");
const note = document.querySelector("textarea[name=note]");
if (note) {
  const key = `note ${note.form.getAttribute("action")} ${note.form.elements.page_id?.value ?? ""}`;
  note.value ||= sessionStorage.getItem(key) ?? "";
  note.addEventListener("input", () => sessionStorage.setItem(key, note.value));
  note.form.addEventListener("submit", () => sessionStorage.setItem("sent", key));
}

// The server never sees a link's #fragment, but a browser carries the form's through the redirect.
document.getElementById("login")?.setAttribute("action", `/console/login${location.hash}`);

// A chart's values, for a finger as well as a mouse.
for (const chart of document.querySelectorAll(".chart")) {
  const show = ({ clientX }) => {
    const distance = (part) => {
      const { left, right } = part.getBoundingClientRect();
      return Math.max(left - clientX, clientX - right, 0);
    };
    const nearest = (parts) => [...parts].sort((a, b) => distance(a) - distance(b))[0];
    const dispute = nearest(chart.querySelectorAll(".dispute"));
    const parts = [nearest(chart.querySelectorAll(".gap, .reading")), dispute && distance(dispute) < 8 && dispute];
    chart.querySelector(".chosen")?.classList.remove("chosen");
    parts[0]?.classList.add("chosen");
    chart.querySelector("output").textContent = parts.filter(Boolean).map((part) => part.textContent).join(" · ");
  };
  for (const type of ["pointerdown", "pointermove"]) chart.querySelector(".plot > svg").addEventListener(type, show);
}

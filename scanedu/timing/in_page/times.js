// Draws times that Python has measured.

/* global defineElement, drawFigure, html */

defineElement("scanedu-times", (results) => html("div", { class: "frame" }, html("figure", {}, drawFigure(results, innerWidth - 40))));

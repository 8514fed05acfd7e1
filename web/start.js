// A browser loads no modules and starts no workers for a page that is opened as a file. Such a page stays as it is.

function sayWhyNot(error) {
  for (const element of document.querySelectorAll("[data-exercise], [data-playground], [data-progress]")) {
    const warning = document.createElement("p");
    warning.className = "scanedu-warning";
    warning.textContent =
      `The page's scripts did not start (${error.message}). Reload it. If you serve the book yourself, ` +
      "the server must send .js files as text/javascript, as “python run.py book” does.";
    element.prepend(warning);
  }
}

if (location.protocol !== "file:") import("./main.js").catch(sayWhyNot);

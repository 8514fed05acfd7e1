// Stands below a cell's ipywidgets controls, and speaks for them in JupyterLab when they can't work.

/* global html, mount */

const MOST_BYTES = 10_000_000; // Jupyter's server drops the connection at a message of 10 MiB
const PATIENCE_MS = 300; // for the usual update to arrive
const LOST = "These controls need the cells above them. To use them again, choose Run All Cells from the Run menu.";

function tooLarge(file) {
  const megabytes = (file.size / 1e6).toFixed(1);
  return `${file.name} has ${megabytes} MB, and an upload may have 10. Give its path instead, or choose a smaller file.`;
}

// An upload button keeps its <input> out of the page, and clicks on it. That is the only moment to get hold of it.
function withNextInput(use) {
  const prototype = HTMLInputElement.prototype;
  prototype.click = function () {
    use(this);
    HTMLElement.prototype.click.call(this);
  };
  setTimeout(() => delete prototype.click);
}

class ScaneduControls extends HTMLElement {
  connectedCallback() {
    if (this.shadowRoot) return;
    this.message = html("div", { role: "alert" });
    mount(this, this.message);
    this.controls = this.closest(".jp-OutputArea-child")?.previousElementSibling;
    if (!this.controls) return;

    this.controls.addEventListener("click", (event) => this.guardUpload(event), { capture: true });
    new MutationObserver(() => this.look()).observe(this.controls, { childList: true, subtree: true });
    this.look();
  }

  look() {
    this.hideIfLost();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.catchUp(), PATIENCE_MS);
  }

  // After a reload, the picture below is not updated, but the copy among the controls is.
  catchUp() {
    const markup = this.controls.querySelector("[data-picture]")?.dataset.picture;
    const shown = this.closest(".jp-OutputArea-child")?.nextElementSibling?.querySelector("[data-stamp]");
    if (!markup || !shown) return;
    const latest = document.createRange().createContextualFragment(markup);
    if (latest.firstChild.dataset.stamp !== shown.dataset.stamp) shown.replaceWith(latest);
  }

  hideIfLost() {
    if (!this.controls.textContent.includes("model not found")) return;
    this.controls.style.display = "none";
    this.message.textContent = LOST;
  }

  guardUpload(event) {
    if (!event.target.closest(".widget-upload")) return;
    withNextInput((input) => input.addEventListener("change", this.weigh, { capture: true }));
  }

  weigh = (event) => {
    const [file] = event.target.files;
    const fits = !file || file.size <= MOST_BYTES;
    this.message.textContent = fits ? "" : tooLarge(file);
    if (!fits) event.stopImmediatePropagation();
  };
}

customElements.define("scanedu-controls", ScaneduControls);

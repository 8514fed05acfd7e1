// Where Colab can't fetch the notebook, its link downloads it, and shows the steps that are left.

document.querySelector(".take .by-hand")?.addEventListener("click", () => {
  document.querySelector(".take ol").hidden = false;
});

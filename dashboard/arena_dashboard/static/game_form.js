// Keeps a form's rules, seats and options possible together: the Duel has two seats and no options.

document.addEventListener("input", ({ target }) => {
  const { rules, players } = target.form?.elements ?? {};
  if (!(rules instanceof HTMLSelectElement)) return;
  const options = [...target.form.querySelectorAll("[name=option]:checked")];
  if (target === rules && rules.value === "duel") {
    players.value = 2;
    options.forEach((option) => (option.checked = false));
  } else if (Number(players.value) > 2 || options.length) {
    rules.value = "classic";
  }
});

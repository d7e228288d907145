// Offers the reader's own time zone in a form that is still empty.

const field = document.querySelector("[name=timezone][data-fresh]");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (field && [...field.list.options].some((option) => option.value === zone)) field.value = zone;

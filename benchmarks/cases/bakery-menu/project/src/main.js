import { label, menu } from "./menu.js";
import { setPrice } from "./products.js";

console.log(`Label: ${label("rye")}\nMenu: ${menu("bread")}`);
setPrice("rye", 450);
console.log(`Label: ${label("rye")}\nMenu: ${menu("bread")}`);

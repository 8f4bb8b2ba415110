import { csv } from "./export.js";

console.log(csv());

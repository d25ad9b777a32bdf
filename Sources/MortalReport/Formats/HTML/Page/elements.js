// Making elements, and putting numbers into words as the text report does.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

/** Spells out what would hide or reorder text. */
function visible(text) {
  return text.replace(
    /(?!\t)[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
}

/** Makes an element such as "p.faint". A string child becomes text, and never markup. */
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of children.flat()) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

function button(selector, onclick, ...children) {
  return element("button" + selector, { type: "button", onclick }, ...children);
}

const grouped = new Intl.NumberFormat("en-US").format;
const counting = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The colours of neighbouring positions lie far apart on the wheel. */
const seriesColor = (position) => `hsl(${215 + 137.5 * position} 62% 50%)`;

function byteCount(bytes) {
  if (bytes < 0) return "-" + byteCount(-bytes);
  if (bytes < 1024) return counting(bytes, "byte");
  const units = ["KB", "MB", "GB", "TB"];
  let amount = bytes / 1024;
  for (; amount >= 1023.5 && units.length > 1; units.shift()) amount /= 1024;
  return `${amount < 9.95 ? amount.toFixed(1) : grouped(Math.round(amount))} ${units[0]}`;
}

